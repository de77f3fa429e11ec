"""The weeks after the first token, with each engine: restart, watch, metrics, prune, power off."""

import json
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from cluster import MODEL, Cluster, LlamaCluster
from engines import await_check, background, temporal
from harness import eventually, execute

pytestmark = pytest.mark.slow
GGUF = "lab/SmolLM2-135M-Instruct-GGUF"
HANG = "amdgpu 0000:c3:00.0: amdgpu: MES failed to respond to msg=REMOVE_QUEUE"
# A container has no kernel log of its own.
JOURNALCTL = """#!/bin/sh
[ "$1" = --dmesg ] && [ -e /run/kernel-log ] && exec cat /run/kernel-log
exec /usr/bin/journalctl "$@"
"""


@pytest.fixture(scope="module", params=["llama", "vllm"])
def cluster(request, new_lab, strixup):
    kind = LlamaCluster if request.param == "llama" else Cluster
    cluster = kind(new_lab("--engine", request.param), strixup)
    cluster.apply()
    yield cluster
    cluster.lab("down")


@pytest.fixture
def alerts(cluster, strixup):
    """What is posted to the webhook at `alerts.url`."""

    class Alerts(list):
        def states(self):
            return [alert["state"] for alert in self]

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            posted.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    posted = Alerts()
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        posted.url = f"http://127.0.0.1:{server.server_port}/s3cret-topic"
        threading.Thread(target=server.serve_forever).start()
        yield posted
        server.shutdown()
    assert not strixup.json("watch", cluster.file(), "--off")["watching"]


def shown(strixup, *arguments):
    """What a command that succeeds leaves on a terminal of 80 columns."""
    command = strixup.on_a_terminal(*arguments, dimensions=(50, 80), env={"NO_COLOR": "1"})
    command.timeout = 1800
    text = re.sub(r"\x1b\[[\d;?]*\w", "", command.read())
    print(text)
    assert command.wait() == 0, text
    wide = [line for line in text.splitlines() if len(line) > 80 and "://" not in line]
    assert not wide
    return text


def kinds(cluster):
    return [run["kind"] for run in cluster.strixup.json("history", cluster.file())["runs"]]


def test_restart_replaces_every_rank_and_ignores_an_edit(cluster, strixup):
    before = cluster.ranks()
    text = shown(strixup, "restart", cluster.file(port=8123), "--yes")
    assert "the file differs" in text and "0 reboots" in text
    assert cluster.completes() and not set(before) & set(cluster.ranks())
    assert kinds(cluster)[-1] == "restart"


def test_restart_reboots_each_node_once(cluster, strixup):
    boots = [node.boots() + 1 for node in cluster.lab.nodes]
    run = strixup.json("restart", cluster.file(), "--reboot", "--yes")
    assert (run["state"], run["reboots"]) == ("done", 2)
    assert [node.boots() for node in cluster.lab.nodes] == boots
    assert cluster.completes()
    assert cluster.apply()["changes"] == 0


def test_apply_lets_a_restart_end(cluster, strixup):
    restart = background(strixup, "restart", cluster.file(), "--yes", "--json")
    eventually(lambda: kinds(cluster)[-1] == "restart")

    applied = strixup("apply", cluster.file(), "--yes", "--json")

    assert "strixup restart is running" in applied.stderr and applied.json["changes"] == 0
    restart.communicate()
    assert restart.returncode == 0 and cluster.completes()


def test_watch_tells_once_each_way_and_only_reads(cluster, strixup, alerts):
    runs, unit = kinds(cluster), f"strixup-{cluster.ENGINE}"
    options = ["--every", "10s", "--webhook", "env:HOOK"]
    strixup("watch", cluster.file(), *options, env={"HOOK": alerts.url})
    await_check(strixup, cluster.file(), "well")
    cluster.worker(f"systemctl --user stop {unit}")
    await_check(strixup, cluster.file(), "failing")
    text = shown(strixup, "watch", cluster.file())
    assert f"{unit} is not running" in text and "cannot fix" not in text

    strixup("engine", "stop")
    cluster.worker(f"systemctl --user start {unit}")
    strixup("engine", "start")
    await_check(strixup, cluster.file(), "well")

    eventually(lambda: len(alerts) >= 2)
    assert alerts.states() == ["failing", "recovered"]
    assert f"node2: The service {unit} is not running" in alerts[0]["text"]
    assert kinds(cluster) == runs
    execute(["grep", "-r", "--devices=skip", "s3cret-topic", strixup.home], None, expect=1)


def test_mending_reboots_a_wedged_node_only_in_an_outage_and_once_an_hour(cluster, strixup, alerts):
    worker, boots = cluster.worker, [node.boots() for node in cluster.lab.nodes]
    worker("sudo install /dev/stdin /usr/local/bin/journalctl", stdin=JOURNALCTL)
    strixup("watch", cluster.file(port=8123), "--every=10s", "--mend", "--webhook", alerts.url)
    ranks, stop = cluster.ranks(), f"systemctl --user stop strixup-{cluster.ENGINE}"

    worker("sudo tee /run/kernel-log", stdin=HANG)
    await_check(strixup, cluster.file(), "failing")
    eventually(lambda: alerts)
    assert "The model answers" in alerts[0]["text"] and cluster.ranks() == ranks

    worker(stop)
    eventually(lambda: "recovered" in alerts.states(), 1200, "the cluster to be repaired")
    # The outage is a new cause, so it has an alert of its own.
    assert alerts.states() == ["failing", "failing", "recovered"]
    assert cluster.completes() and kinds(cluster)[-1] == "mend"
    worker(f"{stop} && sudo tee /run/kernel-log", stdin=HANG)
    await_check(strixup, cluster.file(), "failing")

    eventually(lambda: len(alerts) >= 4)
    assert alerts.states() == ["failing", "failing", "recovered", "failing"]
    assert "wedged" in alerts[0]["text"] and "within the hour" in alerts[3]["text"]
    assert [node.boots() for node in cluster.lab.nodes] == [boots[0], boots[1] + 1]
    worker("sudo rm /run/kernel-log /usr/local/bin/journalctl")


def test_a_cluster_that_is_down_is_skipped_and_old_checks_are_deleted(cluster, strixup, alerts):
    strixup("down", cluster.file(), "--yes")
    strixup("watch", cluster.file(), "--every=1h", "--mend", "--webhook", alerts.url)
    name = strixup.json("validate", cluster.file())["name"]
    for _ in range(25):
        before = strixup.json("watch", cluster.file()).get("checkedAt")
        trigger = ["--schedule-id", f"{name}:watch", "--overlap-policy", "BufferAll"]
        temporal(strixup, "schedule", "trigger", *trigger)
        eventually(lambda at=before: strixup.json("watch", cluster.file()).get("checkedAt") != at)

    query = f"WorkflowId STARTS_WITH '{name}/check'"
    eventually(lambda: 20 <= len(temporal(strixup, "workflow", "list", "--query", query)) <= 21)
    assert "it was taken down" in shown(strixup, "watch", cluster.file())
    assert not alerts and kinds(cluster)[-1] == "down"


def install_prometheus(node, folder):
    """Debian's programs, without the service that its package would start."""
    download = ["apt-get", "download", "^prom(etheus|tool)$"]
    subprocess.run(download, cwd=folder, check=True, capture_output=True)
    for package in folder.glob("*.deb"):
        execute(["dpkg-deb", "--extract", package, folder], None)
    programs = folder.glob("usr/bin/prom*")
    execute(
        ["scp", "-pF", node.lab.folder / "ssh_config", *programs, f"{node.name}:"], node.lab.env
    )


def values_by_node(node, series):
    page = node.run(f"curl -fs '127.0.0.1:9090/api/v1/query?query={series}'").stdout
    found = json.loads(page)["data"]["result"] if page else []
    return {each["metric"]["node"]: each["value"][1] for each in found}


def test_metrics_are_closed_until_asked_and_then_prometheus_reads_them(cluster, tmp_path):
    from_worker = f"curl -fsm 5 http://{cluster.head.address}:9100/metrics"
    cluster.apply("metrics: {}\n")
    assert cluster.worker.run(from_worker).returncode != 0
    assert "0.0.0.0:9100" not in cluster.head("ss -Hltn")

    text = shown(cluster.strixup, "apply", cluster.file("metrics: {listen: 0.0.0.0}\n"), "-yv")
    page = cluster.worker(from_worker)
    for collector in ("drm", "hwmon", "infiniband"):
        assert f'node_scrape_collector_success{{collector="{collector}"}}' in page
    own = "".join(line + "\n" for line in page.splitlines() if re.match(r"(# \w+ )?strixup_", line))
    install_prometheus(cluster.worker, tmp_path)
    cluster.worker("./promtool check metrics", stdin=own)

    printed = re.search(r"(?m)^scrape_configs:.*\n( +.*\n)+", text)[0]
    cluster.worker("cat >prometheus.yml", stdin="global: {scrape_interval: 1s}\n" + printed)
    cluster.worker("./promtool check config prometheus.yml")
    options = (
        "--config.file=prometheus.yml --storage.tsdb.path=data --web.listen-address=127.0.0.1:9090"
    )
    cluster.worker(f"systemd-run --user --same-dir --unit=prometheus ./prometheus {options}")
    serving = {"node1": "1", "node2": "1"}
    eventually(lambda: values_by_node(cluster.worker, "strixup_serving") == serving)
    cluster.worker("systemctl --user stop prometheus")
    cluster.apply()
    assert cluster.worker.run(from_worker).returncode != 0


def test_your_own_kernel_argument_comes_and_goes(cluster):
    assert cluster.apply("kernel: {arguments: [mitigations=off]}\n")["reboots"] == 2
    assert "mitigations=off" in cluster.worker("cat /proc/cmdline").split()
    assert cluster.apply()["reboots"] == 2
    assert "mitigations" not in cluster.worker("cat /proc/cmdline")


def test_models_says_what_fits_what_is_served_and_what_is_on_disk(cluster, strixup):
    model = GGUF if cluster.ENGINE == "llama" else MODEL
    assert "yes" in shown(strixup, "models", cluster.file(), model)
    assert "On disk" in shown(strixup, "models", cluster.file())
    listed = strixup.json("models", cluster.file())
    assert listed["served"][0]["model"].startswith(model)
    assert {item["use"] for item in listed["onDisk"]} == {"needed"}


def test_prune_keeps_what_rollback_needs_and_what_is_the_users(cluster, strixup):
    def images():
        return set(cluster.worker("podman images --quiet").split())

    cluster.apply()
    first, mine = images(), ".cache/huggingface/hub/models--me--mine/snapshots/abc/model.gguf"
    cluster.head(f"install -D /etc/os-release {mine}")
    cluster.lab("publish", "image", "good")
    file = cluster.file("upgrade: {least-speed: 1}\n")
    strixup("upgrade", file, "--image", "--yes")
    assert strixup.json("prune", file, "--yes")["freedBytes"] == 0
    cluster.lab("publish", "image", "good")
    strixup("upgrade", file, "--image", "--yes")

    assert "To be deleted" in shown(strixup, "prune", file, "--yes")

    assert len(images()) == 2 and not first & images()
    cluster.head(f"test -e {mine}")
    assert kinds(cluster)[-1] == "prune"
    assert strixup.json("rollback", file, "--yes")["outcome"] == "changed"


def test_prune_frees_weights_once_no_state_needs_them(cluster, strixup):
    if cluster.ENGINE != "llama":
        pytest.skip("the lab's hub has one model for vLLM")
    cluster.apply(model=f"{GGUF}:F16")
    strixup("prune", cluster.file(model=f"{GGUF}:F16"), "--yes")
    size = "du -sb .cache/huggingface/hub | cut -f1"
    both = int(cluster.head(size))
    cluster.apply(model=f"{GGUF}:F16", context=1024)

    pruned = strixup.json("prune", cluster.file(model=f"{GGUF}:F16", context=1024), "--yes")

    assert pruned["freedBytes"] == pytest.approx(both - int(cluster.head(size)), rel=0.01)
    assert pruned["freedBytes"] > 100e6 and cluster.completes()


def test_power_off_leaves_no_node_on_and_they_serve_when_they_are_switched_on(cluster, strixup):
    cluster.apply()
    assert "is switched off" in shown(strixup, "down", cluster.file(), "--power-off", "--yes")
    for node in cluster.lab.nodes:
        assert node.run("true").returncode != 0
        cluster.lab("power", node.number, "on")
        node.await_boot()
    eventually(cluster.completes, 900, "the model to serve by itself")
    assert strixup.json("apply", cluster.file(), "--yes")["changes"] == 0
