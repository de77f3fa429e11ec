"""The gateway on real nodes. nginx's and the scheduler's own cases are in modules/gateway."""

import json
import shlex
import time

import openai
import pytest

from cluster import ANY_SPEED, BABBLE, MODEL, REQUEST, Cluster, LlamaCluster
from harness import eventually, execute
from streams import streaming

API = "http://127.0.0.1:8000"
LONG = json.dumps({"prompt": "One", "max_tokens": 250, "ignore_eos": True, "stream": True})
OTHER_MODEL = {"llama": "lab/SmolLM2-135M-Instruct-GGUF:F16", "vllm": "lab/other"}
# Each passes every check that comes before the old server stops, and then writes nonsense.
BAD_EDIT = {"llama": BABBLE, "vllm": ["--load-format=dummy"]}


def serve(new_lab, strixup, kind):
    cluster = kind(new_lab("--engine", kind.ENGINE), strixup)
    # The benchmarks of an upgrade are fitted to the context, so a small one keeps them short.
    usual = cluster.file(ANY_SPEED, context=512, served_name="local")
    cluster.lab.cluster_file.write_text(usual.read_text())
    cluster.apply()
    return cluster


@pytest.fixture(scope="module")
def llama(new_lab, strixup):
    return serve(new_lab, strixup, LlamaCluster)


@pytest.fixture(scope="module")
def vllm(new_lab, strixup):
    cluster = serve(new_lab, strixup, Cluster)
    cluster.steer_hub(models={"lab/other": {"of": MODEL}})
    return cluster


def status(node, options, url=f"{API}/v1/models"):
    return node(f"curl -so /dev/null -w %{{http_code}} {options} {url}; true")


def scheduler(head):
    return head("systemctl --user show --property=MainPID --value strixup-scheduler")


@pytest.mark.parametrize("engine", ["llama", pytest.param("vllm", marks=pytest.mark.slow)])
def test_three_clients_stream_through_every_change(engine, strixup, request):
    cluster = request.getfixturevalue(engine)
    model = OTHER_MODEL[engine]

    def replaces_the_server(*command, expect=0, **settings):
        ranks = cluster.ranks()
        run = strixup.json(*command, cluster.file(**settings), "--yes", expect=expect)
        assert not set(ranks) & set(cluster.ranks())
        carry_on()
        return run

    with streaming(cluster.head, tokens=32) as carry_on:
        replaces_the_server("restart")
        replaces_the_server("apply", model=model)
        assert replaces_the_server("apply", model=model, flags=BAD_EDIT[engine], expect=3)[
            "restored"
        ]
        cluster.publish("babbling")
        upgrade = replaces_the_server("upgrade", "--image", model=model, expect=1)
        assert upgrade["outcome"] == "restored"
        replaces_the_server("rollback", model=model)


@pytest.mark.slow
def test_clients_do_not_disturb_an_upgrades_benchmark_and_wait_for_a_workers_reboot(llama, strixup):
    with streaming(llama.head, tokens=32) as carry_on:
        llama.publish("good")
        shown = strixup("upgrade", llama.file(), "--image", "--yes").output
        assert shown.count("tokens/s") == 2 and "beside other requests" not in shown
        carry_on()
        boot = llama.worker.boot_id()
        llama.worker("sudo mount --bind /dev/null /proc/cmdline")
        llama.apply()
        assert llama.worker.boot_id() != boot


def test_a_killed_scheduler_cuts_no_stream_and_is_back_within_seconds(llama):
    with streaming(llama.head, tokens=64) as carry_on:
        for _ in range(2):
            old, began = scheduler(llama.head), time.monotonic()
            llama.head(f"kill -KILL {old}")
            assert status(llama.head, "--max-time 10") == "200"
            assert time.monotonic() - began < 15 and scheduler(llama.head) != old
            carry_on()


def test_after_a_crash_a_stream_is_plainly_cut_and_new_requests_get_a_quick_error(llama):
    ranks = llama.ranks()
    kill = f"(until grep -qs data: cut; do sleep 0.05; done; kill -KILL {llama.rank(llama.head)}) &"
    cut = llama.head.run(f"rm -f cut; {kill} curl -sN -o cut {API}/v1/completions --json '{LONG}'")
    assert cut.returncode == 18 and "[DONE]" not in llama.head("cat cut")

    answer = llama.head(f"sleep 1; curl -si --max-time 3 {API}/v1/completions --json '{REQUEST}'")
    headers, body = answer.split("\n\n")
    assert " 503 " in headers and "Retry-After: " in headers
    assert json.loads(body)["error"]["type"] == "server_error"
    llama.await_new_ranks(ranks)


def test_named_keys_and_tls_change_with_no_restart_and_leave_no_trace(llama, strixup, tmp_path):
    keys = {name: f"{name}-0123456789abcdef" for name in ("desk", "laptop")}
    for name, key in keys.items():
        (tmp_path / name).write_text(key + "\n")
    subject = ["-subj", "/CN=halo", "-addext", f"subjectAltName=IP:{llama.head.address}"]
    files = ["-keyout", tmp_path / "key.pem", "-out", tmp_path / "cert.pem"]
    execute(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *subject, *files], None)
    llama.worker("cat >cert.pem", stdin=(tmp_path / "cert.pem").read_text())
    tls = {"certificate": {"file": f"{tmp_path}/cert.pem"}, "key": {"file": f"{tmp_path}/key.pem"}}
    api, ranks = f"https://{llama.head.address}:8000", llama.ranks()

    def section(*names):
        given = {name: {"file": str(tmp_path / name)} for name in names}
        return f"gateway: {json.dumps({'listen': '0.0.0.0', 'keys': given, 'tls': tls})}\n"

    def ask(name, route="/v1/completions"):
        body = shlex.quote(json.dumps({"prompt": "private-words", "max_tokens": 2}))
        header = f"-H 'x-api-key: {keys[name]}'" if name else ""
        return status(llama.worker, f"--cacert cert.pem {header} --json {body}", api + route)

    llama.apply(section("desk", "laptop"))
    assert [ask("desk"), ask("desk"), ask("laptop"), ask("")] == ["200", "200", "200", "401"]
    page = llama.worker(f"curl -fs --compressed --cacert cert.pem {api}/ | grep -o '[a-z]*\\.js'")
    assert status(llama.worker, "--cacert cert.pem", f"{api}/{page.split()[0]}") == "200"
    report = strixup.json("status", llama.file(section("desk", "laptop")))
    counts = {row["key"]: row["requests"] for row in report["requests"]}
    assert (counts["desk"], counts["laptop"], report["gateway"][0]["requestsWaiting"]) == (2, 1, 0)
    series = llama.worker(
        f"curl -fs --cacert cert.pem --oauth2-bearer {keys['desk']} {api}/metrics"
    )
    assert 'strixup_gateway_requests_total{key="desk"' in series and "llamacpp:" in series

    llama.apply(section("laptop"))
    assert [ask("desk"), ask("laptop")] == ["401", "200"]
    preview = strixup("rollback", llama.file(section("laptop")), stdin="n\n", expect=None).stdout
    assert "listen" in preview and "the key" not in preview, "a rollback leaves the keys alone"
    with strixup.on_a_terminal("connect", llama.file(section("laptop"))) as screen:
        screen.expect(r"http://127\.0\.0\.1:\d+/v1")
        with openai.OpenAI(base_url=screen.after, api_key=keys["laptop"], max_retries=0) as client:
            assert [model.id for model in client.models.list()] == ["local"]
        screen.sendintr()

    secrets = "-e private-words -e 0123456789abcdef"
    assert not llama.head.run(f"sudo journalctl | grep -v sudo | grep {secrets}").stdout
    places = ".local/state .local/share/strixup .config $XDG_RUNTIME_DIR/strixup*"
    assert not llama.head.run(f"grep -rlI --devices=skip {secrets} {places}").stdout
    llama.apply()
    assert llama.completes() and llama.ranks() == ranks
    assert not llama.head("cat .local/state/strixup/gateway/tls.pem")


def test_nothing_leads_around_the_gateway_and_no_port_80_is_open(llama):
    ports = llama.head("ss -Hltn | awk '{ sub(/.*:/, \"\", $4); print $4 }' | sort -u").split()
    assert ports == ["22", "8000"]
    assert llama.head.run("systemctl is-enabled nginx").stdout.strip() == "disabled"
    assert status(llama.head, "-H 'Origin: http://page.invalid'") == "403"
    assert status(llama.head, "-H 'Host: page.invalid:8000'") == "403"
    socket = "--unix-socket $XDG_RUNTIME_DIR/strixup/sockets/llama.sock http://localhost/health"
    assert llama.head.run(f"curl -fs {socket}").returncode == 0
    assert llama.head.run(f"sudo -u nobody curl -fs {socket}").returncode == 7


def test_other_users_of_any_node_cannot_reach_the_rpc_port(llama):
    knock = "timeout 2 bash -c 'exec 3<>/dev/tcp/192.168.100.2/29403'"
    for node in llama.lab.nodes:
        assert node.run(f"sudo -u nobody {knock}").returncode == 124
        assert node.run(knock).returncode == 0
        node(f"sudo -u nobody {knock.replace('29403', '22')}")


def test_a_secret_variable_reaches_the_server_and_no_argument_list(llama, strixup, tmp_path):
    (tmp_path / "secret").write_text("hunter2 $x 'quoted'\n")
    typed = strixup(
        "validate", llama.file(env={"https_proxy": "http://me:hunter2@proxy"}), expect=2
    )
    assert "secret-env" in typed.stderr and "hunter2" not in typed.output

    llama.apply(secret_env={"PASSWORD": {"file": str(tmp_path / "secret")}})

    for node in llama.lab.nodes:
        assert node("podman exec strixup-llama printenv PASSWORD") == "hunter2 $x 'quoted'"
        assert "hunter2" not in node("ps -eo args; sudo grep -r hunter[2] /var/lib/strixup; true")
    execute(["grep", "-r", "--devices=skip", "hunter2", strixup.home], None, expect=1)


def test_the_gateway_comes_back_with_the_head_and_goes_with_a_purge(llama, strixup):
    llama.head.reboot()
    eventually(llama.completes, 300, "a completion")

    strixup("down", llama.file(), "--purge", "--yes")

    assert llama.head("pgrep -c -f '[n]ginx|[s]cheduler.py'; true") == "0"
    places = ".config/systemd .local/share/strixup .local/state/strixup"
    assert llama.head(f"find {places} -name '*gateway*' -o -name '*scheduler*'") == ""
