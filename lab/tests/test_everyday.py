"""Living with a cluster, with either engine: seeing it, reaching it, and reading in 80 columns."""

import http.client
import json
import os
import re
import signal
import socket
from contextlib import contextmanager
from urllib.parse import urlsplit

import openai
import pexpect
import pytest

from cluster import Cluster, LlamaCluster
from engines import background
from harness import eventually

pytestmark = pytest.mark.slow
KEY = "s3cret-key"
SCREEN = {"dimensions": (24, 80), "env": {"TERM": "xterm"}}
ESCAPE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


@pytest.fixture(scope="module", params=["llama", "vllm"])
def cluster(request, new_lab, strixup, tmp_path_factory):
    """Exposed with a key, under a name of its own."""
    if request.param == "llama":
        cluster = LlamaCluster(new_lab("--engine", "llama"), strixup)
    else:
        cluster = Cluster(new_lab(), strixup)
    key = tmp_path_factory.mktemp("key") / "key"
    key.write_text(KEY)
    cluster.settings = {"served_name": "local", "listen": "0.0.0.0", "api_key": {"file": str(key)}}
    cluster.first_run = cluster.apply(**cluster.settings)
    yield cluster
    cluster.lab("down")


@pytest.fixture
def file(cluster):
    return cluster.file(**cluster.settings)


@contextmanager
def connected(strixup, file):
    process = background(strixup, "connect", file, "--port", "0", "--json")
    try:
        text = ""
        while not text.endswith("\n}\n"):
            text += process.stdout.readline() or pytest.fail(process.stderr.read())
        report = json.loads(text)
        with openai.OpenAI(base_url=report["baseUrl"], api_key=KEY, max_retries=0) as client:
            yield report, client, process
    finally:
        os.killpg(process.pid, signal.SIGINT)
        process.communicate()


def complete(client, **options):
    return client.completions.create(
        model="local", prompt="The capital of France is", temperature=0, **options
    )


def test_an_exposed_api_is_shown_at_an_address_that_answers_and_needs_its_key(cluster, file):
    [endpoint] = cluster.strixup.json("status", file)["endpoints"]
    url = f"http://{cluster.head.address}:8000/v1"
    assert (endpoint["url"], endpoint["key"], endpoint["servedName"]) == (url, "needed", "local")
    assert f"{url}, and needs a key" in json.dumps(cluster.first_run["notes"])
    assert cluster.worker(f"curl -s -o /dev/null -w '%{{http_code}}' {url}/models") == "401"


def test_the_openai_client_streams_through_connect_and_again_after_a_lost_link(cluster, file):
    with connected(cluster.strixup, file) as (report, client, process):
        assert (report["model"], report["needsKey"]) == ("local", True)
        lacks = {"llama": "cannot call tools", "vllm": "cannot chat"}[cluster.ENGINE]
        assert lacks in report["notes"][0]
        assert client.models.list().data[0].id == "local"
        assert len(list(complete(client, max_tokens=8, stream=True))) > 1

        cluster.lab("link", 1, "freeze")
        try:
            assert "Lost node1" in process.stderr.readline()
            with pytest.raises(openai.InternalServerError, match="Cannot reach"):
                complete(client, max_tokens=1)
        finally:
            cluster.lab("link", 1, "thaw")
        assert "Connected to node1 again" in process.stderr.readline()
        assert complete(client, max_tokens=4).choices[0].text


def test_connect_needs_no_forwarding_and_a_client_that_does_not_read_delays_no_other(cluster, file):
    setting = "/etc/ssh/sshd_config.d/00-no-forwarding.conf"
    cluster.head(f"echo DisableForwarding yes | sudo tee {setting} && sudo systemctl restart ssh")
    text = "word " * 400_000
    body = json.dumps({"content": text, "prompt": text, "with_pieces": True})
    with connected(cluster.strixup, file) as (report, client, _):
        stalled = http.client.HTTPConnection(urlsplit(report["baseUrl"]).netloc)
        headers = {"Authorization": f"Bearer {KEY}", "Content-Type": "application/json"}
        stalled.request("POST", "/tokenize", body, headers)
        with stalled.getresponse() as unread:
            for _ in range(3):
                assert complete(client, max_tokens=4, timeout=30).choices[0].text
            assert len(json.load(unread)["tokens"]) >= 400_000
    cluster.head(f"sudo rm {setting} && sudo systemctl restart ssh")


def test_connect_names_a_port_that_is_taken(cluster, file):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refusal = cluster.strixup("connect", file, "--port", port, expect=1).stderr
    assert f"Cannot listen on port {port}" in refusal


def test_status_shows_the_server_at_work_and_no_sensor_that_is_not_there(cluster, file):
    def busy():
        status = cluster.strixup.json("status", file)
        return status["activity"][0]["tokensPerSecond"] and status

    with (
        connected(cluster.strixup, file) as (_, client, _),
        complete(client, max_tokens=900, stream=True, extra_body={"ignore_eos": True}),
    ):
        status = eventually(busy, what="a rate above 0")
    [activity], [server] = status["activity"], status["servers"]
    assert activity["requestsRunning"] >= 1 and activity["cachePercent"] > 0
    assert server["context"] >= 1024 and re.search(r" b?\d", server["engine"])
    assert server["image"] in cluster.head("podman images --digests")
    assert server["commit"] in cluster.head("ls .cache/huggingface/hub/*/snapshots")
    for usage in status["usage"]:
        assert min(usage["memoryUsedBytes"], usage["diskFreeBytes"], usage["uptimeSeconds"]) > 0
        assert usage["powerWatts"] is usage["temperatureCelsius"] is None


def test_wait_returns_when_the_api_answers_and_follow_writes_no_history(cluster, file):
    strixup, unit = cluster.strixup, f"strixup-{cluster.ENGINE}"
    history = strixup.json("history", file)
    cluster.head(f"systemctl --user stop {unit}")
    waiting = background(strixup, "status", file, "--wait", "--json")
    with strixup.on_a_terminal("status", file, "--follow", **SCREEN) as screen:
        assert "the API does not answer" in waiting.stderr.readline()
        screen.expect("not serving")
        cluster.head(f"systemctl --user start {unit}")
        screen.expect(r"is \S*serving\S*\.", timeout=900)
    assert json.loads(waiting.communicate()[0])["serving"] and waiting.returncode == 0
    assert strixup.json("history", file) == history


@pytest.mark.parametrize("command", ["status", "models", "history --run 1", "steps", "doctor"])
def test_it_fits_80_columns(cluster, file, command):
    with cluster.strixup.on_a_terminal(*command.split(), file, **SCREEN) as screen:
        screen.expect(pexpect.EOF)
        lines = ESCAPE.sub("", screen.before).splitlines()
    # An address is left whole, so that it can be followed.
    assert lines and [line for line in lines if len(line) > 80 and " " in line.strip()] == []


def test_plan_shows_a_changed_setting_as_its_flag(cluster):
    plan = cluster.strixup.json("plan", cluster.file(**cluster.settings, context=512))
    lines = [line for change in plan["planned"] for line in change["diff"].splitlines()]
    assert any(re.fullmatch(r"\+ server: --[a-z-]+[ =]512", line) for line in lines)
    assert max(map(len, lines)) < 80


def test_logs_of_all_nodes_start_where_asked(cluster, file):
    def lines(since):
        return cluster.strixup.json("logs", file, "--all", "--since", since)["lines"]

    assert {line.split(" | ")[0] for line in lines("1d")} == {"node1", "node2"}
    assert lines("2999-01-01") == []
