"""llama.cpp on three nodes: recovery with no controller, and other settings."""

import json

import pytest

from cluster import LlamaCluster
from harness import eventually

pytestmark = pytest.mark.slow
KEY = "s3cret-key"


@pytest.fixture(scope="module")
def three(new_lab, strixup):
    return LlamaCluster(new_lab("--engine", "llama", "--nodes", "3"), strixup)


@pytest.fixture
def cluster(three):
    assert len(three.apply()["placement"]) == 3
    return three


@pytest.fixture
def alone(cluster, strixup):
    strixup("engine", "stop")
    return cluster


@pytest.mark.parametrize("signal", ["KILL", "STOP"])
def test_it_serves_again_after_a_killed_or_frozen_worker(alone, signal):
    old = alone.ranks()
    alone.worker(f"kill -{signal} {alone.rank(alone.worker)}")
    alone.await_new_ranks(old)


def test_it_serves_again_after_a_reboot_of_each_node(alone):
    for node in alone.lab.nodes:
        old = alone.ranks()
        node.reboot()
        alone.await_new_ranks(old)


def test_it_serves_again_when_the_head_loses_power_and_when_it_boots_first(alone):
    for numbers in ([1], [1, 2, 3]):
        old = alone.ranks()
        for number in numbers:
            alone.lab("power", number, "off")
        for number in numbers:
            alone.lab("power", number, "on")
            alone.lab.nodes[number - 1].await_boot()
        alone.await_new_ranks(old)


def test_the_watch_leaves_a_users_prompt_in_the_cache(cluster):
    def ask():
        body = json.dumps({"prompt": "One more word. " * 60, "n_predict": 2})
        return json.loads(cluster.head(f"curl -fs 127.0.0.1:8000/completion --json '{body}'"))

    def decoded():
        return int(
            cluster.head("curl -fs 127.0.0.1:8000/metrics | grep ^llamacpp:n_dec").split()[1]
        )

    assert ask()["timings"]["prompt_n"] > 200
    before = decoded()
    eventually(lambda: decoded() > before + 5, 300, "more probes than the server has slots")
    assert ask()["timings"]["prompt_n"] == 1


def test_a_prompt_that_takes_longer_than_hang_seconds_is_not_taken_for_a_hang(cluster):
    cluster.apply(hang_seconds=20, flags=["-b", "64"])
    ranks, words, seconds = cluster.ranks(), 1000, 0
    while seconds < 25 and words <= 8000:
        body = json.dumps({"prompt": "word " * words, "n_predict": 1, "cache_prompt": False})
        answer = cluster.head("curl -fs 127.0.0.1:8000/completion --json @-", stdin=body)
        words, seconds = 2 * words, json.loads(answer)["timings"]["prompt_ms"] / 1000
    assert seconds > 20
    assert cluster.ranks() == ranks


def test_an_exposed_api_asks_for_its_key(cluster, tmp_path):
    (tmp_path / "key").write_text(KEY)
    cluster.apply(listen="0.0.0.0", api_key={"file": str(tmp_path / "key")})

    def status(route, options=""):
        curl = f"curl -so /dev/null -w %{{http_code}} {options}"
        return cluster.worker(f"{curl} http://{cluster.head.address}:8000/{route}")

    assert status("health") == status("v1/models", f"--oauth2-bearer {KEY}") == "200"
    assert {status(route) for route in ("v1/models", "metrics", "slots", "props")} == {"401"}
    assert not cluster.completes()
    assert KEY not in cluster.head("ps -eo args; journalctl -q --identifier=strixup-llama")
    cluster.apply()
    assert cluster.completes()


def test_a_file_on_the_head_serves_on_the_nodes_asked_for(cluster):
    folder = '/home/ops/my, "own" $models'
    cluster.head(f"mkdir '{folder}' && ln -s ~/.cache/huggingface/hub/*/snap*/*/Q8_0/* '{folder}'")
    second = cluster.head(f"ls '{folder}'/*00002-of*")

    run = cluster.apply(model=second, nodes=1)

    assert [row["node"] for row in run["placement"]] == ["node1"]
    assert cluster.rank(cluster.worker) == ""


def test_flags_that_make_nonsense_or_leave_a_node_empty_park_the_run(cluster):
    assert "No layer of the model is on node3" in cluster.refusal(flags=["-ts", "1,0"])
    nonsense = cluster.refusal(flags=["--rope-freq-base", "1", "--rope-freq-scale", "50"])
    assert "does not say that the capital of France is Paris" in nonsense


def test_down_stops_it_and_a_purge_leaves_the_weights(cluster, strixup):
    strixup("down", cluster.file(), "--yes")
    assert [rank for _, rank in cluster.ranks()] == [""] * 3
    assert "the weights in" in strixup("down", cluster.file(), "--yes", "--purge").stdout
    for node in cluster.lab.nodes:
        assert node("find /etc .config .local/share/strixup -name '*llama*' 2>/dev/null; :") == ""
