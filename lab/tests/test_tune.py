"""`tune` on real servers. SearchTest holds the rules by which a candidate wins."""

import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from cluster import BABBLE, Cluster, LlamaCluster
from harness import eventually
from streams import streaming

SHORT = ["--prompt", 192, "--output", 8, "--yes"]
# Two nodes would overlap their work on the micro-batches, which hides most of the loss.
SLOW_START = {"flags": ["-ub", "1"], "context": 1024, "nodes": 1}
Q8_0 = ".cache/huggingface/hub/*/snapshots/*/Q8_0/*-00001-*"
SERVER = "pgrep -a llama-server"


def tries(*candidates):
    return [word for settings in candidates for word in ("--try", json.dumps(settings))]


def in_background(strixup, *arguments):
    return ThreadPoolExecutor().submit(strixup.json, "tune", *arguments, *SHORT, timeout=3600)


def outcomes(report):
    return {json.dumps(it["settings"]): it["outcome"] for it in report["candidates"]}


@pytest.fixture(scope="module")
def cluster(new_lab, strixup):
    lab = new_lab("--engine", "llama")
    yield LlamaCluster(lab, strixup)
    lab("down")


def test_no_client_is_answered_by_a_candidate_and_nonsense_loses_however_fast(cluster, strixup):
    cluster.apply(**SLOW_START)
    babbling, broken = {"flags": BABBLE}, {"flags": ["--no-such-flag"]}
    with streaming(cluster.head, tokens=16):
        file = cluster.file(**SLOW_START)
        report = strixup.json("tune", file, *tries(broken, babbling), *SHORT)

    expected = {"{}": "best", json.dumps(babbling): "wrong", json.dumps(broken): "failed"}
    assert (outcomes(report), report["gain"]) == (expected, 1)
    assert "-ub 1" in cluster.head(SERVER)
    assert strixup.json("apply", file, "--yes")["changes"] == 0


@pytest.mark.slow
def test_it_leaves_a_slow_start_by_itself_through_a_killed_worker_and_a_power_cut(cluster, strixup):
    # On some processors, batching makes Q8_0 only 1.4 times as fast. Q4_0 gains about 3 times.
    cluster.apply(**SLOW_START)
    cluster.head(f"toolbox run -c strixup llama-quantize --allow-requantize {Q8_0} Q4_0.gguf Q4_0")
    settings = SLOW_START | {"model": cluster.head("realpath Q4_0.gguf").strip()}
    cluster.apply(**settings)
    file = cluster.file("# The owner's comment.\n", **settings)

    def text():
        return json.loads(cluster.answer())["choices"][0]["text"]

    def in_round(number):
        config = "cat .local/share/strixup/llama/service.json"
        return json.loads(cluster.head.run(config).stdout or "{}").get("tuningRound", 0) >= number

    text_before = text()
    tune = in_background(strixup, file)
    eventually(lambda: in_round(2), 600, "the second round")
    os.kill(strixup.json("engine", "status")["workerPid"], signal.SIGKILL)
    eventually(lambda: in_round(4), 600, "the fourth round")
    for state in ("off", "on"):
        for node in cluster.lab.nodes:
            cluster.lab("power", node.number, state)
    report = tune.result()

    assert report["gain"] >= 1.5, json.dumps(report["candidates"])
    assert "-ub 1" in cluster.head(SERVER) and text() == text_before
    strixup("tune", file, "--accept")
    assert file.read_text().endswith("# The owner's comment.\n")
    strixup("apply", file, "--yes")
    assert "-ub 1 " not in cluster.head(SERVER) + " "


@pytest.mark.slow
def test_among_equal_candidates_none_wins_five_times_in_five(cluster, strixup):
    cluster.apply(nodes=1, context=1024)
    same = tries({"env": {"UNUSED": "1"}}, {"env": {"UNUSED": "2"}})
    for _ in range(5):
        report = strixup.json("tune", cluster.file(nodes=1, context=1024), *same, *SHORT)
        assert (report["gain"], outcomes(report)["{}"]) == (1, "best"), report["candidates"]


@pytest.mark.slow
def test_other_models_and_other_replicas_serve_on(cluster, strixup):
    smol = {"llama": {"model": "lab/SmolLM2-135M-Instruct-GGUF:Q8_0"}}
    models = f"models: {json.dumps({'tuned': smol | {'replicas': 2}, 'other': smol})}\n"
    file = cluster.file(models, model=None, nodes=None, context=1024, hang_seconds=120)
    strixup("apply", file, "--yes")
    servers = "pgrep -f '^llama-server.*--alias {} '"

    def pids(model):
        return {
            (n.name, pid)
            for n in cluster.lab.nodes
            for pid in n.run(servers.format(model)).stdout.split()
        }

    before = pids("tuned"), pids("other")
    with streaming(cluster.head, tokens=16, model="tuned") as carry_on:
        tune = in_background(strixup, file, "--model=tuned", *tries({"flags": BABBLE}))
        eventually(lambda: pids("tuned") != before[0], 300, "a candidate")
        carry_on()
        assert not tune.done(), "the other replica has answered during the search"
        assert "wrong" in outcomes(tune.result()).values()
    assert pids("other") == before[1] and len(pids("tuned") & before[0]) == 1


@pytest.mark.slow
def test_a_short_search_with_vllm(new_lab, strixup):
    cluster = Cluster(new_lab("--engine", "vllm"), strixup)
    settings = {"tensor_parallel": 1, "context": 256, "hang_seconds": 120}
    cluster.apply(**settings)
    smaller = {"flags": ["--max-num-seqs", "8"]}

    report = strixup.json(
        "tune", cluster.file(**settings), *tries(smaller), "--prompt", 64, "--output", 8, "--yes"
    )

    assert set(outcomes(report)) == {"{}", json.dumps(smaller)}
    assert all(candidate["secondsPerTurn"] > 0 for candidate in report["candidates"])
    assert cluster.completes()
    cluster.lab("down")
