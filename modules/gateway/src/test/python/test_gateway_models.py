"""The real nginx and scheduler in front of several models."""

import json
import time

import pytest
from gateway_site import CHAT, TOKENS, opened, refusal, samples, tokens

from strixlab.gateway import soon
from strixlab.mockengine import Engine

SERVERS = {1: ("talk", "n1"), 2: ("talk", "n2"), 3: ("org/embed", "n3"), 4: ("rare", "n4")}
MODELS = ["talk", "org/embed", "rare"]
UNKNOWN = (404, "model_not_found")
FORM = (
    b'--b\r\nContent-Disposition: form-data; name="file"; filename="model"\r\n\r\n\xff\x00\r\n'
    b"--b\r\nContent-Disposition: form-data; name=%s\r\n\r\norg/embed\r\n--b--\r\n"
)
PAGE = rb"""# HELP wait Seconds.
# TYPE wait histogram
wait_bucket{le="+Inf"} 3
wait_sum 4
wait_count 3
untyped 1
# TYPE engine:load gauge
engine:load{model="own",node="0",note="a \"model=\"b\", }",} 2
"""


def body(model, prompt="hi", **more):
    return json.dumps({"messages": [{"role": "user", "content": prompt}], "model": model} | more)


def show(site, number, state, **fields):
    model, node = SERVERS[number]
    place = {"node": node, "nodes": [node], "bytes": 1, "on_demand": number == 4}
    site.gateway.list_server(state, number, served_name=model, **place, **fields)


def order(site):
    file = site.gateway.runtime / "strixup/orders/4"
    return file.read_text() if file.exists() else ""


def load_rare(site):
    waiter = site.waiter(body=body("rare"))
    soon(lambda: order(site).startswith("load"), "nothing is loaded")
    show(site, 4, "open", order=order(site), has_memory=True)
    return waiter.getresponse()


def node_of(answer):
    assert answer.status == 200
    return answer.getheader("X-Strixup-Node")


@pytest.fixture
def site():
    with opened() as site:
        plan = {n: {"model": m, "nodes": [node], "bytes": 1} for n, (m, node) in SERVERS.items()}
        plan[4] |= {"on_demand": True, "idle_seconds": 1}
        site.gateway.set_plan(plan, room={node: 1 for _, node in SERVERS.values()})
        site.gateway.list_server("absent")
        site.engines = {number: Engine(site.gateway.socket_of(number)) for number in SERVERS}
        for number, engine in site.engines.items():
            site.gateway.cleanup.callback(engine.crash)
            show(site, number, "unloaded" if number == 4 else "open")
        yield site


def test_the_model_is_found_wherever_the_request_names_it(site):
    requests = [
        (f"POST {CHAT}", body("org/embed", 'a "model": "talk" ' * 200_000).encode()),
        (f"POST {CHAT}?model=talk", rb'{"model": "org\/embed"}'),
        ("POST /v1/audio/transcriptions", FORM % b'"model"'),
        ("POST /v1/audio/transcriptions", FORM % b"model"),
        ("GET /props?model=org%2Fembed", b""),
        ("POST /upstream/org%2Fembed/tokenize?a=b", body("talk").encode()),
    ]
    assert {node_of(site.ask(*request)) for request in requests} == {"n3"}
    assert [it.body for it in site.engines[3].received] == [sent for _, sent in requests]
    assert site.engines[3].received[-1].path == "/tokenize?a=b"
    bodies = site.gateway.runtime / "strixup-gateway/body"
    soon(lambda: not any(bodies.iterdir()), "a body is left")


def test_an_unknown_or_missing_model_is_refused_with_the_names(site):
    for sent in [body("other"), body(7), body("\ud800"), "[" * 100_000, "[]", b"\xff", ""]:
        assert refusal(site.ask(body=sent)) == UNKNOWN
    assert refusal(site.ask("GET /upstream/other/props")) == UNKNOWN
    assert refusal(site.ask("GET /v1/models/other")) == UNKNOWN
    assert ", ".join(MODELS).encode() in site.ask(body=body("other")).read()


def test_the_gateway_lists_the_models_and_is_healthy_while_any_can_answer(site):
    assert [it["id"] for it in json.load(site.ask("GET /v1/models"))["data"]] == MODELS
    assert json.load(site.ask("GET /v1/models/org/embed"))["id"] == "org/embed"
    for number in SERVERS:
        assert site.ask("GET /health", key="").status == 200
        show(site, number, "failed")
    assert refusal(site.ask("GET /health", key="")) == (503, "server_away")


def test_no_name_is_shown_without_a_key(site):
    paths = ["/", "/a.js", "/health", "/models", "/v1/models", "/v1/models/a.js", "/metrics"]
    for path in [*paths, "/upstream/other/", "/?model=other", "/upstream/other/health"]:
        answer = site.ask(f"GET {path}", key="")
        shown = answer.read().decode() + str(answer.headers)
        assert not any(model in shown for model in MODELS), path


def test_a_conversation_keeps_its_replica(site):
    def ask(opening, system):
        turns = [{"role": "system", "content": system}, {"role": "user", "content": opening}]
        return node_of(site.ask(body=body("talk", messages=turns)))

    homes = {opening: ask(opening, "first") for opening in "abcd"}
    assert set(homes.values()) == {"n1", "n2"}
    assert {it: ask([{"type": "text", "text": it}], "second") for it in "bdac"} == homes


def test_probes_and_scrapes_load_nothing_and_keep_nothing_loaded(site):
    def probe():
        for path in ["/health", "/metrics", "/v1/models"]:
            site.ask(f"GET {path}").read()
        for path in ["/health", "/v1/health", "/metrics", "/", "/v1/models", "/props", "/slots"]:
            site.ask(f"GET /upstream/rare{path}").read()
        time.sleep(0.1)
        return order(site)

    assert probe() == ""
    assert node_of(load_rare(site)) == "n4"
    soon(lambda: probe().startswith("unload"), "the model is still loaded")


def test_the_gateway_answers_for_a_model_that_is_not_loaded(site):
    def ask(path, **options):
        return site.ask(f"GET /upstream/rare{path}", **options)

    assert [it["id"] for it in json.load(ask("/v1/models"))["data"]] == ["rare"]
    assert ask("/health").status == ask("/v1/health").status == 200
    assert refusal(ask("/props")) == (503, "model_not_loaded")
    page = ask("/", key="")
    assert (page.status, page.getheader("Content-Type")) == (200, "text/html; charset=utf-8")
    assert b'fetch("load"' in page.read()
    assert refusal(site.ask("POST /upstream/rare/load", key=""))[0] == 401
    assert order(site) == ""

    show(site, 4, "failed")
    assert refusal(ask("/")) == refusal(ask("/v1/health")) == (503, "server_away")


@pytest.mark.parametrize(
    ("line", "headers"),
    [("POST /upstream/rare/load", {}), ("GET /v1/realtime?model=rare", {"Upgrade": "websocket"})],
)
def test_a_post_or_a_websocket_loads_a_model(site, line, headers):
    site.send(line, **headers)
    soon(lambda: order(site).startswith("load"), "nothing is loaded")


def test_merged_metrics_are_valid_and_tell_the_servers_apart(site):
    site.engines[1].metrics = PAGE.replace(b"# HELP wait Seconds.\n", b"")
    site.engines[2].metrics = PAGE
    found = samples(site)
    for node in ("n1", "n2"):
        ours = f'model="talk",node="{node}"'
        own = r'exported_model="own",exported_node="0",note="a \"model=\"b\", }"'
        assert found[f'wait_bucket{{{ours},le="+Inf"}}'] == found[f"wait_count{{{ours}}}"] == 3
        assert found[f"engine:load{{{ours},{own}}}"] == 2
    assert found['engine_tokens_total{model="org/embed",node="n3"}'] == 7
    assert [found[f'open{{model="{model}"}}'] for model in MODELS] == [1, 1, 0]


def test_a_request_for_a_replica_that_has_just_died_goes_to_another(site):
    site.engines[1].crash()
    sent = [body("talk", name * 500_000, max_tokens=TOKENS).encode() for name in "abc"]
    for each in sent:
        answer = site.ask(body=each)
        assert (node_of(answer), tokens(answer)) == ("n2", TOKENS)
    assert [(it.method, it.body) for it in site.engines[2].received] == [("POST", b) for b in sent]
    counted = {"key": "ann", "model": "talk", "status": "200", "count": 3}
    site.expect(requests_running=0, requests=[counted])

    site.engines[2].crash()
    assert refusal(site.ask(body=body("talk"))) == (503, "connection_lost")
    site.expect(requests_running=0, requests_waiting=0)


def test_a_replica_that_dies_after_it_has_read_the_request_is_replaced_too(site):
    site.engines[1].finish_request = lambda connection, _: connection.recv(1 << 16)
    assert node_of(site.ask(body=body("talk"))) == "n2"
    assert site.engines[2].received[0].body == body("talk").encode()


def tear_down(site, *numbers):
    """As a run does. Gives a request that has come meanwhile, and still waits."""
    site.gateway.order(f"hold/run/{','.join(map(str, numbers))}")
    waiter = site.waiter(body=body("org/embed"))
    for number in numbers:
        site.gateway.list_server("absent", number)
    site.gateway.order("release-interrupted/run")
    site.expect(requests_waiting=1)
    return waiter


def test_no_request_fails_in_a_move_to_one_model_and_back(site):
    plan = json.loads((site.gateway.settings / "models.json").read_text())
    site.state()
    site.gateway.set_plan({})
    assert node_of(site.ask(body=body("org/embed"))) == "n3"
    assert node_of(load_rare(site)) == "n4"
    waiter = tear_down(site, *SERVERS)
    site.gateway.list_server("open")
    assert node_of(waiter.getresponse()) == "head"

    site.gateway.set_plan(dict(plan["servers"]), room=plan["room"])
    assert {node_of(site.ask(body=body(name))) for name in ("talk", "any")} == {"head"}
    waiter = tear_down(site, 0)
    show(site, 3, "open")
    assert node_of(waiter.getresponse()) == "n3"


def test_strixup_can_wake_a_model_and_a_new_scheduler_keeps_it_loaded(site):
    site.gateway.order("wake/-/4")
    given = order(site)
    assert given.startswith("load")
    site.gateway.kill_scheduler()
    site.gateway.start_scheduler()
    assert node_of(load_rare(site)) == "n4"
    assert order(site) == given
