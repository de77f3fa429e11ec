"""Clusters that earlier releases brought up, and a run that one parked, in today's hands."""

import re

import pytest

from cluster import Cluster, LlamaCluster
from harness import CHECKOUT, execute
from strixlab.release import COMMIT, SECOND, launcher

pytestmark = pytest.mark.slow

MOTD = CHECKOUT / "engine/compatibility" / COMMIT / "state/bundles/motd.jar"
# Nodes no longer sleep, and the services' units and port filters differ, so they restart.
INTENDED = {"host.awake", "ray.head", "ray.workers", "ray.proof", "vllm.service", "vllm.ready"}
INTENDED |= {"vllm.early-rehearsal", "vllm.rehearsal"}


def steps_that_acted(run):
    return set(re.findall(r"(?m)^\S+ \* \S+ +(\w+\.\S+)", run.output))


@pytest.mark.parametrize("serving", [False, True], ids=["bare", "vllm"])
def test_a_parked_run_resumes_and_only_intended_changes_follow(
    serving, new_lab, own_strixup, request
):
    lab, strixup = new_lab() if serving else new_lab("--no-serving"), own_strixup
    request.addfinalizer(lambda: lab("down"))
    cluster, file, release = Cluster(lab, strixup), lab.cluster_file, launcher()
    execute([release, "apply", file, "--yes"], strixup.env)
    boots = [node.boot_id() for node in lab.nodes]

    file.write_text(re.sub(r"(?m)^modules: \[", "modules: [motd, ", file.read_text()))
    execute([release, "bundles", "install", MOTD], strixup.env)
    cluster.worker("sudo rm -f /etc/motd && sudo mkdir /etc/motd")
    execute([release, "apply", file, "--yes"], strixup.env, expect=3)
    parked = strixup.json("status", file, expect=3)
    assert [problem["step"] for problem in parked["outstanding"]] == ["motd.text"]

    cluster.worker("sudo rmdir /etc/motd")
    acted = steps_that_acted(strixup("resume", file))
    assert cluster.worker("cat /etc/motd") == "Managed by strixup."
    acted |= steps_that_acted(strixup("apply", file, "--yes"))

    assert {"motd.text"} <= acted <= {"motd.text", *INTENDED}
    assert [node.boot_id() for node in lab.nodes] == boots
    assert len(strixup.json("history", file)["runs"]) == 3
    assert strixup.json("plan", file)["changes"] == 0
    assert not serving or cluster.completes()


def test_the_second_releases_server_is_understood_and_its_state_can_be_rolled_back_to(
    new_lab, own_strixup, request
):
    lab, strixup = new_lab("--engine", "llama"), own_strixup
    request.addfinalizer(lambda: lab("down"))
    cluster, release = LlamaCluster(lab, strixup), launcher(SECOND)
    execute([release, "apply", cluster.file(), "--yes"], strixup.env)
    file = cluster.file(model="lab/SmolLM2-135M-Instruct-GGUF:F16", flags=["--temp", "0.5"])
    execute([release, "apply", file, "--yes"], strixup.env)
    ranks = cluster.ranks()

    assert strixup.json("status", file)["serving"]
    options = ["--prompt", 16, "--output", 8, "--concurrency", 1, "--runs", 1]
    assert strixup.json("bench", file, *options)["results"][0]["correct"]
    assert strixup.json("prune", file, "--yes")["freedBytes"] == 0
    assert cluster.ranks() == ranks

    assert strixup.json("rollback", file, "--yes")["outcome"] == "changed"
    assert "Q8_0" in strixup.json("status", file)["endpoints"][0]["model"]
    assert "llama.service" in steps_that_acted(strixup("apply", file, "--yes"))
    assert strixup.json("plan", file)["changes"] == 0
    assert cluster.completes()
