"""An outage always reaches the owner, and a busy server is no outage."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from cluster import LlamaCluster, program
from engines import temporal
from harness import eventually, execute

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def cluster(new_lab, strixup):
    cluster = LlamaCluster(new_lab("--engine", "llama"), strixup)
    cluster.apply(nodes=1)
    cluster.path = cluster.file(nodes=1)
    return cluster


@pytest.fixture
def outside(cluster, strixup):
    """A repairing watch that has made its first check, and the service that hears from it."""
    heard = SimpleNamespace(alerts=[], beats=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.beats.append(self.path)
            self.send_response(204)
            self.end_headers()

        def do_POST(self):
            heard.alerts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        options = ["--every=10s", "--mend", "--webhook", url, "--heartbeat", "env:BEAT"]
        heard.watch = lambda: strixup(
            "watch", cluster.path, *options, env={"BEAT": f"{url}/s3cret"}
        )
        heard.started = heard.watch()
        await_checks(heard, 1)
        yield heard
        strixup("watch", cluster.path, "--off")
        server.shutdown()


def await_checks(outside, count):
    goal = len(outside.beats) + count
    eventually(lambda: len(outside.beats) >= goal, 900, "a heartbeat")


def test_a_stopped_engine_is_reported(cluster, strixup, outside):
    assert "the watch ends when this machine reboots" in outside.started.stderr
    assert not strixup.json("engine", "status")["enabled"]
    assert strixup.json("status", cluster.path)["watch"]["overdue"] is False

    assert "the watch of" in strixup("engine", "stop").stderr
    time.sleep(26)

    said = strixup("watch", cluster.path).stdout
    assert "the engine is stopped" in said and "overdue" in said
    assert strixup.json("engine", "status")["serverPid"] is None
    watch = strixup.json("status", cluster.path)["watch"]
    assert watch["overdue"] and watch["engineStopped"]
    await_checks(outside, 1)
    assert set(outside.beats) == {"/s3cret"} and not outside.alerts
    execute(["grep", "-r", "--devices=skip", "s3cret", strixup.home], None, expect=1)


def test_a_paused_schedule_is_reported(cluster, strixup, outside):
    schedule = strixup.json("validate", cluster.path)["name"] + ":watch"
    temporal(strixup, "schedule", "toggle", "--schedule-id", schedule, "--pause")

    assert "its schedule is paused" in strixup("status", cluster.path).stdout
    eventually(lambda: strixup.json("status", cluster.path)["watch"]["overdue"])
    assert not strixup.json("watch", cluster.path)["watching"]

    outside.watch()
    await_checks(outside, 2)
    assert strixup.json("watch", cluster.path)["watching"]


def test_a_restart_raises_nothing_and_an_outage_in_a_waiting_run_does(cluster, strixup, outside):
    strixup("restart", cluster.path, "--yes")
    await_checks(outside, 1)
    assert not outside.alerts

    cluster.steer_hub(stall_after=1 << 20)
    slow = cluster.file(nodes=1, model="lab/SmolLM2-135M-Instruct-GGUF:F16")
    strixup("apply", slow, "--yes", "--detach")
    await_checks(outside, 2)
    assert strixup.json("watch", slow)["state"] == "skipped" and not outside.alerts
    cluster.head("systemctl --user stop strixup-llama")

    [alert] = eventually(lambda: outside.alerts, 300, "an alert")
    assert "does not answer" in alert["text"] and "apply is running" in alert["text"]
    assert strixup.json("status", slow)["state"] == "running"
    cluster.steer_hub()
    cluster.apply(nodes=1)
    eventually(lambda: outside.alerts[-1]["state"] == "recovered", 300, "the recovery")


def test_a_saturated_server_raises_nothing_and_keeps_no_probe(cluster, strixup, outside):
    head, server = cluster.head, cluster.rank(cluster.head)
    head(f"systemd-run --user --unit=load python3 -c {program('saturate.py')}")
    queued = "curl -fs 127.0.0.1:8000/metrics | sed -n 's/^llamacpp:requests_deferred //p'"
    eventually(lambda: int(head.run(queued).stdout or 0) > 0, what="a queue")

    await_checks(outside, 2)

    assert strixup.json("watch", cluster.path)["state"] == "well" and not outside.alerts
    strixup("watch", cluster.path, "--off")
    probes = "pgrep -f '[s]upervisor.py (works|complete)|[M]easures the server'"
    eventually(lambda: not head.run(probes).stdout, 200, "the last check's requests to end")
    assert int(head(queued)) > 0 and cluster.rank(head) == server
    head("systemctl --user stop load")
