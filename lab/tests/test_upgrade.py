"""Clusters of earlier releases, with their runs, results and watches, in the hands of this one."""

import json
import re

import pytest

from cluster import SHORT_BENCH, Cluster, LlamaCluster
from engines import alive, await_check, finished, runs, temporal
from harness import CHECKOUT, Strixup, eventually, execute
from strixlab.release import COMMIT, SECOND, launcher

pytestmark = pytest.mark.slow

MOTD = CHECKOUT / "engine/compatibility" / COMMIT / "state/bundles/motd.jar"
# Nodes no longer sleep, and the services' units and port filters differ, so they restart.
INTENDED = {"host.awake", "ray.head", "ray.workers", "ray.proof", "vllm.service", "vllm.ready"}
INTENDED |= {"vllm.early-rehearsal", "vllm.rehearsal"}
# The gateway is new. A run that an earlier release planned sets it up in the step vllm.port.
INTENDED |= {"vllm.port"}
F16 = "lab/SmolLM2-135M-Instruct-GGUF:F16"
RUN = ("number", "id", "kind", "state")


class Release(Strixup):
    """An earlier release, in the state folder that today's will take over."""

    def __init__(self, commit, successor):
        super().__init__(successor.home)
        self.launcher = launcher(commit)

    def __call__(self, *arguments, **options):
        return execute([self.launcher, *arguments], self.env, **options)


@pytest.fixture
def llama(new_lab, own_strixup):
    lab = new_lab("--engine", "llama")
    yield LlamaCluster(lab, own_strixup)
    lab("down")


def steps_that_acted(run):
    return set(re.findall(r"(?m)^\S+ \* \S+ +(\w+\.\S+)", run.output))


@pytest.mark.parametrize("commit", [COMMIT, SECOND])
@pytest.mark.parametrize("serving", [False, True], ids=["bare", "vllm"])
def test_a_parked_run_resumes_and_only_intended_changes_follow(
    commit, serving, new_lab, own_strixup, second_strixup, request
):
    lab, strixup = new_lab() if serving else new_lab("--no-serving"), own_strixup
    request.addfinalizer(lambda: lab("down"))
    cluster, file, old = Cluster(lab, strixup), lab.cluster_file, Release(commit, strixup)
    old("apply", file, "--yes")
    boots = [node.boot_id() for node in lab.nodes]

    file.write_text(re.sub(r"(?m)^modules: \[", "modules: [motd, ", file.read_text()))
    old("bundles", "install", MOTD)
    cluster.worker("sudo rm -f /etc/motd && sudo mkdir /etc/motd")
    old("apply", file, "--yes", expect=3)
    parked = strixup.json("status", file, expect=3)
    assert [problem["step"] for problem in parked["outstanding"]] == ["motd.text"]

    cluster.worker("sudo rmdir /etc/motd")
    acted = steps_that_acted(strixup("resume", file))
    assert cluster.worker("cat /etc/motd") == "Managed by strixup."
    acted |= steps_that_acted(strixup("apply", file, "--yes"))

    assert {"motd.text"} <= acted <= {"motd.text", *INTENDED}
    assert [node.boot_id() for node in lab.nodes] == boots
    assert runs(strixup, file, "number", "state") == [(1, "done"), (2, "done"), (3, "done")]
    assert strixup.json("plan", file)["changes"] == 0
    assert not serving or cluster.completes()

    second_strixup("bundles", "install", MOTD)
    assert runs(second_strixup, file, *RUN) == runs(strixup, file, *RUN)
    # The first release kept no state to roll back to. An engine's new defaults make one.
    outcome = second_strixup.json("rollback", file, "--yes")["outcome"]
    assert outcome == ("changed" if serving or commit == SECOND else "current")


def test_the_second_releases_server_history_results_and_watch_carry_over(
    llama, own_strixup, second_strixup
):
    strixup, old = own_strixup, Release(SECOND, own_strixup)
    old("apply", llama.file(), "--yes")
    old("down", llama.file(), "--yes")
    old("apply", llama.file(), "--yes")
    file = llama.file(model=F16, flags=["--temp", "0.5"])
    old("apply", file, "--yes")
    [measured] = old.json("bench", file, *SHORT_BENCH)["results"]
    old("watch", file, "--every=10s", "--mend")
    history, ranks = runs(old, file, *RUN), llama.ranks()

    assert strixup.json("status", file)["serving"]
    assert runs(strixup, file, *RUN) == history
    assert strixup.json("bench", file, *SHORT_BENCH)["results"][0]["correct"]
    assert strixup.json("prune", file, "--yes")["freedBytes"] == 0

    # The nodes have no record yet, so only the worker can refuse this.
    [down] = [run_id for _, run_id, kind, _ in history if kind == "down"]
    workflow = ["--workflow-id", strixup.json("validate", file)["name"]]
    reset = ["--run-id", down, "--type", "FirstWorkflowTask", "--reason", "test"]
    temporal(strixup, "workflow", "reset", *workflow, *reset)
    eventually(
        lambda: "Unauthenticated" in json.dumps(temporal(strixup, "workflow", "show", *workflow)),
        what="the worker to refuse the reset run",
    )
    # This release would set the service up differently, and the watch must leave that to apply.
    await_check(strixup, file, "well", "failing")
    assert llama.ranks() == ranks

    llama.worker("systemctl --user stop strixup-llama")
    eventually(lambda: runs(strixup, file, "kind", "state")[-1] == ("mend", "done"), 600)
    assert llama.completes() and "F16" in llama.served_name()

    assert runs(second_strixup, file, *RUN)[: len(history)] == history
    first, _ = second_strixup.json("bench", file, "--history")["results"]
    assert first["tokensPerSecond"] == measured["tokensPerSecond"]
    assert second_strixup.json("rollback", file, "--yes")["outcome"] == "changed"
    assert "Q8_0" in llama.served_name()

    assert "llama.service" in steps_that_acted(strixup("apply", file, "--yes"))
    assert strixup.json("plan", file)["changes"] == 0
    assert llama.completes()


def test_the_second_releases_trial_in_flight_finishes_and_can_be_rolled_back(
    llama, own_strixup, second_strixup
):
    strixup, old = own_strixup, Release(SECOND, own_strixup)
    old("apply", llama.file(), "--yes")
    llama.steer_hub(stall_after=1 << 20)
    file = llama.file(model=F16)
    old("apply", file, "--yes", "--detach")
    eventually(lambda: any("F16" in name for name in llama.served()), what="the download")
    worker, ids = old.json("engine", "status")["workerPid"], runs(old, file, "number", "id")

    assert strixup.json("status", file)["state"] == "running"
    assert not alive(worker)
    llama.steer_hub()
    assert finished(strixup, file)["state"] == "done"
    assert llama.completes() and "F16" in llama.served_name()

    assert strixup.json("plan", file)["changes"] == 0
    # This writes the record, from which the second computer learns everything. An apply would
    # also bring in the newest defaults, and a rollback would then undo only that.
    strixup("restart", file, "--yes")
    assert runs(second_strixup, file, "number", "id")[:2] == ids
    assert second_strixup.json("rollback", file, "--yes")["outcome"] == "changed"
    assert llama.completes() and "Q8_0" in llama.served_name()
