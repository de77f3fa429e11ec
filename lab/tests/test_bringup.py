"""The main job: fresh nodes to a first token. These tests are the first to use the shared lab."""

import base64
import json
import re
import urllib.request
import uuid
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import pytest

from engines import RECORD, temporal
from harness import CHECKOUT

TOKEN = f"hf_{uuid.uuid4().hex}"

# Everything that strixup could have changed, apart from what any login changes.
FOOTPRINT = (
    "sudo find /etc /boot /home /opt /usr/local /var/lib/dpkg /var/lib/strixup /run/strixup"
    " /var/lib/systemd/linger -printf '%p %T@ %s\\n' 2>/dev/null | sort"
)
STARTS = (
    "systemctl --user show 'strixup*' -p Id -p InvocationID | sort; podman ps -q --no-trunc;"
    f" stat --format=%z {RECORD}"
)


def test_plan_on_fresh_nodes_announces_the_reboots_and_changes_nothing(lab, strixup):
    before = [node(FOOTPRINT) for node in lab.nodes]
    plan = strixup.json("plan", lab.cluster_file)
    assert plan["changes"] > 0
    assert plan["reboots"] == 2
    assert "vllm.ready" in plan["unknown"]

    declined = strixup("apply", lab.cluster_file, stdin="n\n", expect=1)
    assert "node2: reboot, once" in declined.stdout
    assert "--yes" in strixup("apply", lab.cluster_file, expect=2).stderr
    assert [node(FOOTPRINT) for node in lab.nodes] == before


def command_lines():
    """Those of every process on this machine, the nodes' among them."""
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            yield (process / "cmdline").read_bytes()


@pytest.fixture(scope="module")
def bring_up(lab, strixup):
    """The first apply, with a token planted: its output, and each command line seen meanwhile."""
    file = lab.folder / "with-token.yaml"
    file.write_text(lab.cluster_file.read_text() + "  hf-token: {env: PLANTED}\n")
    seen = set()
    with ThreadPoolExecutor() as threads:
        applying = threads.submit(strixup, "apply", file, "--yes", env={"PLANTED": TOKEN})
        while not wait([applying], timeout=0.1).done:
            seen.update(command_lines())
    return applying.result().stdout, seen


def test_one_apply_ends_with_the_models_own_text_after_one_reboot_each(lab, strixup, bring_up):
    output, _ = bring_up
    assert [node.boots() for node in lab.nodes] == [2, 2]
    assert "\x1b" not in output
    assert "127.0.0.1:8000" in output

    status = strixup.json("status", lab.cluster_file)
    assert (status["state"], status["reboots"], status["links"]) == ("done", 2, [])
    shown = status["completions"][0]
    assert shown["text"].split()[0] in output
    models = json.loads(lab.nodes[0]("curl -s 127.0.0.1:8000/v1/models"))["data"]
    assert models[0]["id"] == strixup.json("validate", lab.cluster_file)["model"]

    assert status["ui"] in output
    api = status["ui"].replace("/namespaces/", "/api/v1/namespaces/").rsplit("/", 2)[0]
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(api) as page:
        assert json.load(page)["workflowExecutionInfo"]["status"].endswith("COMPLETED")


def test_the_planted_token_is_nowhere_to_be_found(lab, strixup, bring_up, tmp_path):
    output, arguments = bring_up
    assert any(b"/strixup/jobs/" in line for line in arguments), "the nodes' processes were seen"
    name = strixup.json("validate", lab.cluster_file)["name"]
    ids = (f"{name}/1-apply", f"{name}/1-apply/1-steps")
    history = json.dumps([temporal(strixup, "workflow", "show", "--workflow-id", it) for it in ids])
    payloads = [base64.b64decode(data) for data in re.findall(r'"data": "([^"]*)"', history)]
    assert any(b"PLANTED" in payload for payload in payloads), "the reference is in the history"
    strixup("history", lab.cluster_file, "--report", tmp_path / "history.html")
    file = lab.folder / "with-token.yaml"
    strixup("doctor", file, "--report", tmp_path / "doctor.json", env={"PLANTED": TOKEN})
    journals = [node("sudo journalctl --output=cat").encode() for node in lab.nodes]
    records = [node(f"cat {RECORD}").encode() for node in lab.nodes]
    files = [path for top in (strixup.home, tmp_path) for path in top.rglob("*") if path.is_file()]

    places = [output.encode(), history.encode(), *payloads, *arguments, *journals, *records]
    assert not [text[:200] for text in places if TOKEN.encode() in text]
    assert not [path for path in files if TOKEN.encode() in path.read_bytes()]


def test_a_second_apply_changes_reboots_and_restarts_nothing(lab, strixup, bring_up):
    before = [(node.boot_id(), node(STARTS)) for node in lab.nodes]
    assert all("InvocationID" in starts for _, starts in before)
    # The file without the token is an edit, which the record would have to keep.
    again = strixup.json("apply", lab.folder / "with-token.yaml", "--yes", env={"PLANTED": TOKEN})
    assert (again["state"], again["changes"], again["reboots"]) == ("done", 0, 0)
    assert [(node.boot_id(), node(STARTS)) for node in lab.nodes] == before
    assert strixup.json("plan", lab.cluster_file)["changes"] == 0


def test_bench_measures_it_and_finds_its_answers_right(lab, strixup, bring_up):
    options = ["--prompt", 16, "--output", 8, "--concurrency", 2, "--runs", 1]
    [result] = strixup.json("bench", lab.cluster_file, *options)["results"]
    assert result["correct"] and result["tokensPerSecond"] > 0 and not result["disturbed"]
    assert result["conditions"]["engine"].startswith("vLLM 0.")


def test_history_is_kept_for_over_a_year(strixup):
    strixup("engine", "start")
    namespace = temporal(strixup, "operator", "namespace", "describe", "--namespace", "default")
    assert int(namespace["config"]["workflowExecutionRetentionTtl"].rstrip("s")) > 366 * 86400


def test_the_readmes_commands_work_with_the_labs_nodes_for_its_hosts(
    lab, strixup, bring_up, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    readme = (CHECKOUT / "README.md").read_text()
    init, apply, status, bench, tune = re.findall(r"^\./strixup ([^#\n]*)", readme, re.MULTILINE)
    strixup(
        *re.sub(r"\S+@\S+", "", init).split(), "-F", lab.folder / "ssh_config", "node1", "node2"
    )
    # The lab has no GPU and no way out, so the image and the model have to be its own.
    discovered, proposal, _ = Path("cluster.yaml").read_text().partition("\nvllm:")
    assert proposal
    name = strixup.json("validate", lab.cluster_file)["name"]
    settings = (CHECKOUT / "lab/image/cluster-settings.yaml").read_text()
    discovered = discovered.replace("name: node1-and-node2", f"name: {name}")
    Path("cluster.yaml").write_text(f"{discovered}\n{settings}")
    assert "is done: 0 changes" in strixup(*apply.split(), stdin="y\n").stdout
    assert "127.0.0.1:8000" in strixup(*status.split()).stdout
    assert "| tg8 " in strixup(*bench.split(), "--prompt=8", "--output=8", "--depth=0").stdout
    declined = strixup(*tune.split(), stdin="n\n", expect=None)
    assert "Candidates for" in declined.stdout and declined.returncode != 0
