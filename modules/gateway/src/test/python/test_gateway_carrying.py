"""The real nginx and scheduler carry requests, and keep them through waits and restarts."""

import random
from http.client import IncompleteRead

import pytest
from gateway_site import CHAT, KEY, STREAM, TOKENS, opened, refusal, samples, tokens

from strixlab.gateway import MODEL, NODE, soon

LARGE = random.Random(1).randbytes(4_000_000)


@pytest.fixture
def site():
    with opened() as site:
        yield site


def test_a_token_arrives_before_the_next_is_written(site):
    answer = site.paused_stream()
    assert answer.getheader("X-Strixup-Node") == NODE
    site.engine.flowing.set()
    assert tokens(answer) == TOKENS - 1


def test_a_cut_stream_is_an_error_for_the_client(site):
    answer = site.paused_stream()
    site.engine.crash()
    with pytest.raises(IncompleteRead):
        answer.read()


@pytest.mark.parametrize("waits", [False, True])
def test_large_and_chunked_bodies_arrive_intact(site, waits):
    site.gateway.list_server("starting" if waits else "open")
    bodies = [LARGE, iter([LARGE[:70_001], LARGE[70_001:]]), iter([b"sm", b"all"])]
    sent = [(site.waiter if waits else site.send)(body=body) for body in bodies]
    site.gateway.list_server("open")

    assert [connection.getresponse().status for connection in sent] == [200] * 3
    assert sorted(it.body for it in site.engine.received) == sorted([LARGE, LARGE, b"small"])


@pytest.mark.parametrize("prefix", ["", f"/upstream/{MODEL}"])
def test_the_method_and_the_path_reach_the_engine_as_they_were_sent(site, prefix):
    lines = ["GET /props?a=%20&b=c:d", "DELETE /v1/responses/a%2Fb", "POST /x/upstream/y/", "GET /"]
    for line in lines:
        assert site.ask(line.replace(" ", f" {prefix}")).status == 200
    assert [f"{it.method} {it.path}" for it in site.engine.received] == lines


def test_a_websocket_is_carried_both_ways(site):
    connection = site.send("GET /v1/realtime", Upgrade="websocket", Connection="Upgrade")
    with connection.sock.makefile("rb") as incoming:
        assert b" 101 " in incoming.readline()
        assert b"Upgrade: websocket\r\n" in list(iter(incoming.readline, b"\r\n"))
        connection.sock.sendall(b"echo\n")
        assert incoming.readline() == b"echo\n"
    connection.close()
    site.expect(requests_running=0)


def test_waiters_take_turns_and_one_that_leaves_is_dropped(site):
    site.gateway.list_server("open", capacity=1)
    running = site.paused_stream()
    first, leaver, last = (site.waiter(f"POST /{name}") for name in ("first", "leaver", "last"))
    leaver.close()
    site.expect(requests_running=1, requests_waiting=2)
    site.engine.flowing.set()

    assert tokens(running) == TOKENS - 1
    assert tokens(first.getresponse()) == tokens(last.getresponse()) == TOKENS
    assert site.paths() == [CHAT, "/first", "/last"]


def test_a_client_that_leaves_its_stream_frees_its_place(site):
    site.gateway.list_server("open", capacity=1)
    connection = site.connect()
    answer = site.paused_stream(over=connection)
    waiter = site.waiter(body=b"{}")
    answer.close()
    connection.close()
    assert waiter.getresponse().status == 200


def test_a_full_queue_refuses_at_once(site):
    site.gateway.set_policy(queue=1)
    site.gateway.list_server("starting")
    site.waiter()
    assert refusal(site.ask()) == (429, "queue_full")


def test_a_wait_has_a_limit(site):
    site.gateway.set_policy(waitSeconds=0.2)
    site.gateway.list_server("starting")
    assert refusal(site.ask()) == (503, "wait_timeout")
    assert site.paths() == []


def test_a_crash_gives_errors_before_and_after_the_supervisor_notices(site):
    site.engine.crash()
    assert refusal(site.ask()) == (503, "connection_lost")
    site.gateway.list_server("starting")
    waiter = site.waiter()
    site.gateway.list_server("failed")
    assert refusal(waiter.getresponse()) == (503, "server_down")
    site.gateway.list_server("absent")
    assert refusal(site.ask()) == (503, "server_down")


def test_a_hold_drains_the_server_and_keeps_newcomers_for_the_next_one(site):
    running = site.paused_stream()
    assert site.gateway.order("hold/run/0")["draining"] == 1
    waiter = site.waiter()
    site.engine.flowing.set()
    assert tokens(running) == TOKENS - 1
    site.expect(draining=0)

    site.gateway.list_server("absent")
    assert site.state("release-interrupted/run")["requests_waiting"] == 1
    site.gateway.list_server("open")
    assert tokens(waiter.getresponse()) == TOKENS


def test_a_reload_cuts_no_stream_and_loses_no_waiter(site):
    site.gateway.list_server("open", capacity=1)
    connection = site.connect()
    running, waiter = site.paused_stream(over=connection), site.waiter()
    site.gateway.reload_nginx()
    newcomer = site.waiter()
    site.engine.flowing.set()

    assert tokens(running) == TOKENS - 1
    connection.close()
    assert tokens(waiter.getresponse()) == tokens(newcomer.getresponse()) == TOKENS
    site.expect(requests=[{"key": "ann", "model": MODEL, "status": "200", "count": 3}])


def test_a_killed_scheduler_cuts_no_stream_and_loses_no_waiter_or_hold(site):
    running = site.paused_stream()
    site.gateway.order("hold/run/0")
    waiters = [site.waiter(body=LARGE)]
    for _ in range(2):
        site.gateway.kill_scheduler()
        waiters.append(site.send(body=b"newcomer"))
        site.gateway.start_scheduler()
        site.expect(held=True, draining=1, requests_waiting=len(waiters))
    site.engine.flowing.set()
    assert tokens(running) == TOKENS - 1
    site.gateway.order("trust")

    assert [waiter.getresponse().status for waiter in waiters] == [200] * 3
    bodies = sorted(it.body for it in site.engine.received)
    assert bodies == sorted([STREAM, LARGE, b"newcomer", b"newcomer"])


# nginx takes "0" for false.
@pytest.mark.parametrize("name", ["ann", "0"])
def test_metrics_count_by_key_with_and_without_the_engine(site, name):
    site.gateway.set_keys({name: KEY})
    for key in (KEY, KEY, "wrong"):
        site.ask(key=key).read()
    site.expect(requests=[{"key": name, "model": MODEL, "status": "200", "count": 2}])
    own = {
        f'requests_total{{key="{name}",model="{MODEL}",status="200"}}': 2,
        'refused_total{reason="invalid_api_key"}': 1,
        f'requests_running{{model="{MODEL}"}}': 0,
        f'requests_waiting{{model="{MODEL}"}}': 0,
    }
    is_open = f'open{{model="{MODEL}"}}'
    assert samples(site) == own | {is_open: 1, "engine_tokens_total": 7}
    site.engine.crash()
    assert samples(site) == own | {is_open: 1}
    site.gateway.list_server("absent")
    assert samples(site) == own | {is_open: 0}


def test_no_prompt_or_key_is_left_in_any_file_or_log(site):
    prompt = b"a-private-prompt"
    line = f"POST {CHAT}?prompt={prompt.decode()}&key={KEY}"

    def everything():
        files = [file for file in site.gateway.folder.rglob("*.*") if file.is_file()]
        bodies = (site.gateway.runtime / "strixup-gateway/body").iterdir()
        kept = [site.gateway.log, *bodies, *(it for it in files if it.suffix != ".new")]
        return b"".join(file.read_bytes() for file in kept)

    site.gateway.list_server("starting")
    waiter = site.waiter(line, prompt * 100_000)
    (body,) = (site.gateway.runtime / "strixup-gateway/body").iterdir()
    assert body.stat().st_mode & 0o077 == 0
    site.gateway.list_server("open")
    assert waiter.getresponse().status == 200
    assert site.ask(line, prompt, key=f"{KEY}-mistyped").status == 401
    assert site.ask(line, Content_Length="999999999").status == 413
    site.engine.crash()
    assert site.ask(line, prompt).status == 503
    soon(lambda: not any(body.parent.iterdir()), "a body is left")
    soon(lambda: b'status="503"' in everything(), "the series' file is not written")

    written = everything() + str(site.gateway.order()).encode()
    assert prompt not in written
    assert KEY.encode() not in written
