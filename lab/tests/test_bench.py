"""`bench` through what may befall it. Its figures are held to another tool's by bench/agreement."""

import os
import signal

import pytest

from cluster import REQUEST, LlamaCluster
from engines import background, kill
from harness import eventually

pytestmark = pytest.mark.slow
SHORT = ["--prompt", "32", "--output", "16"]
HANG_SECONDS = 20


@pytest.fixture(scope="module")
def cluster(new_lab, strixup, tmp_path_factory):
    cluster = LlamaCluster(new_lab("--engine", "llama"), strixup)
    key = tmp_path_factory.mktemp("key") / "key"
    key.write_text("open-sesame")
    cluster.keyed = cluster.file(api_key={"file": str(key)}, hang_seconds=HANG_SECONDS)
    strixup("apply", cluster.keyed, "--yes")
    return cluster


def test_a_prompt_that_outlasts_the_watch_is_no_hang(cluster, strixup):
    ranks = cluster.ranks()
    options = [*SHORT, "--depth", 7000, "--runs", 1]
    [result] = strixup.json("bench", cluster.keyed, *options)["results"]
    assert result["firstTokenMillis"] > 1000 * HANG_SECONDS, "too quick to show anything"
    assert result["correct"] and not result["disturbed"]
    assert cluster.ranks() == ranks


def test_other_requests_are_pointed_out(cluster, strixup):
    post = f"curl -so /dev/null -H @header 127.0.0.1:8000/v1/completions --json '{REQUEST}'"
    cluster.head("cat > header", stdin="Authorization: Bearer open-sesame\n")
    cluster.head("cat > busy", stdin=f"while :; do {post}; done\n")
    cluster.head("systemd-run --user --same-dir --unit=busy sh busy")
    try:
        assert "had other requests" in strixup("bench", cluster.keyed, *SHORT).stdout
    finally:
        cluster.head("systemctl --user stop busy")


def test_it_outlives_its_command_the_worker_and_the_servers_restart(cluster, strixup):
    before = len(strixup.json("bench", cluster.keyed, "--history")["results"])
    command = background(strixup, "bench", cluster.keyed, *SHORT, "--concurrency=1,2", "--runs=9")
    next(line for line in command.stderr if "(c2)" in line)
    os.killpg(command.pid, signal.SIGINT)
    assert "Follow it again with: strixup bench" in command.communicate()[1]
    cluster.worker(f"kill -KILL {cluster.rank(cluster.worker)}")
    kill(strixup, "worker")

    joined = strixup("bench", cluster.keyed, "--json")

    assert "Joining" in joined.stderr and "tg16:" not in joined.stderr
    assert [result["concurrency"] for result in joined.json["results"]] == [1, 2]
    assert len(strixup.json("bench", cluster.keyed, "--history")["results"]) == before + 2


def test_cancel_ends_it(cluster, strixup):
    command = background(strixup, "bench", cluster.keyed, *SHORT, "--runs=100")
    next(line for line in command.stderr if "run " in line)
    assert "Cancelled the benchmark" in strixup("cancel", cluster.keyed).stdout
    assert eventually(command.poll) == 1 and "was cancelled" in command.communicate()[1]


def test_chat_turns_count_drafts_and_no_start_of_the_server_sees_a_set_twice(cluster, strixup):
    file = cluster.file(flags=["--spec-type", "ngram-simple", "--spec-ngram-simple-size-n", "2"])
    strixup("apply", file, "--yes")

    def chat():
        options = ["--prompt=128", "--output=32", "--concurrency=1", "--runs=1"]
        [result] = strixup.json("bench", file, *options)["results"]
        assert result["abilities"]["call a tool"] == "never" and not result["chat"]["disturbed"]
        return result["chat"]

    first, second = chat(), chat()
    strixup("restart", file, "--yes")
    assert [first["set"], second["set"], chat()["set"]] == [0, 1, 0]
    assert len(first["turns"]) == 6 and 0 < first["acceptance"] < 1


def test_a_server_that_talks_nonsense_is_found_out(cluster, strixup):
    file = cluster.file("waive: [answer]\n", flags=["--logit-bias", "2000+100"])
    strixup("apply", file, "--yes")
    [result] = strixup.json("bench", file, *SHORT, "--concurrency=1", expect=1)["results"]
    assert not result["correct"] and "run in a loop" in " ".join(result["faults"])
    assert result["differences"]["setting flags"][0] == "none"
