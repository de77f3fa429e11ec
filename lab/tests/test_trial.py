"""Changes that are taken back, on real engines. The workflow's cases are in Java."""

import json
import random
import re
import time
from collections import Counter

import pytest

from cluster import ANY_SPEED, RUNNING, Cluster, LlamaCluster
from contest import FREEZES, KILLS, Contest
from engines import background, finished, status, temporal
from harness import eventually
from storm import QUICK, Storm

pytestmark = pytest.mark.slow


def serve(new_lab, strixup, kind):
    cluster = kind(new_lab("--engine", kind.ENGINE), strixup)
    # The benchmarks are fitted to the context, so a small one keeps them short.
    cluster.lab.cluster_file.write_text(cluster.file(ANY_SPEED, context=256).read_text())
    cluster.apply()
    return cluster


@pytest.fixture(scope="module")
def llama(new_lab, strixup):
    return serve(new_lab, strixup, LlamaCluster)


@pytest.fixture(scope="module")
def vllm(new_lab, strixup):
    return serve(new_lab, strixup, Cluster)


@pytest.fixture(params=["llama", "vllm"])
def cluster(request):
    return request.getfixturevalue(request.param)


def run(cluster, command, *options, expect=0):
    file = cluster.file()
    return cluster.strixup.json(command, file, "--yes", *options, expect=expect)


def pinned_to(cluster, digest):
    """A file that asks for this very image."""
    file = cluster.file()
    file.write_text(re.sub(r"(?m)^(  image: \S+):latest$", rf"\1@{digest}", file.read_text()))
    return file


@pytest.mark.parametrize(
    ("quality", "cause"), [("broken", "cannot load weights"), ("babbling", "Paris")]
)
def test_a_bad_image_ends_with_the_old_digest_serving_and_is_skipped(cluster, quality, cause):
    old = cluster.digest()
    cluster.publish(quality)
    result = run(cluster, "upgrade", "--image", expect=1)
    assert (result["outcome"], result["restored"]) == ("restored", True)
    assert re.search(cause, json.dumps(result["causes"]))
    assert cluster.digest() == old
    assert run(cluster, "upgrade", "--image")["outcome"] == "current"
    assert run(cluster, "apply")["changes"] == 0


def test_a_good_image_is_kept_and_rolled_back_with_no_internet(cluster):
    old, new = cluster.digest(), cluster.publish("good")
    assert run(cluster, "upgrade")["outcome"] == "changed"
    assert cluster.digest() == new
    with cluster.offline():
        assert run(cluster, "rollback")["outcome"] == "changed"
    assert cluster.digest() == old
    assert run(cluster, "apply")["changes"] == 0
    assert run(cluster, "rollback")["outcome"] == "current"


def test_an_edit_that_takes_the_service_down_is_taken_back(llama, strixup):
    old = llama.digest()
    file = pinned_to(llama, llama.publish("broken"))
    result = strixup.json("apply", file, "--yes", expect=3)
    assert result["restored"] and result["outstanding"][0]["evidence"]
    assert llama.digest() == old
    assert status(strixup, file)["serving"]

    assert not strixup.json("apply", file, "--yes", "--no-restore", expect=3)["restored"]
    assert not llama.completes()
    with llama.offline():
        assert run(llama, "apply")["state"] == "done"
    assert llama.digest() == old


def test_the_rollback_of_an_edit_shows_the_lines_and_history_has_each_file(llama, strixup):
    llama.apply(flags=["--seed", "7"])
    file = llama.lab.folder / "edited.yaml"
    assert re.search(r"- +- (--seed|7)", strixup("rollback", file, "--yes").stdout)
    assert run(llama, "apply")["changes"] == 0

    edit, rollback, unchanged = strixup.json("history", file)["runs"][-3:]
    assert (edit["kind"], rollback["kind"], unchanged["kind"]) == ("apply", "rollback", "apply")
    assert (edit["changed"], unchanged["changed"]) == ("llama.flags", "")
    assert "SmolLM2" in edit["model"] and "llama" in edit["image"]
    printed = file.with_name("printed.yaml")
    printed.write_text(strixup("history", file, "--run", edit["number"], "--file").stdout)
    assert "--seed" in json.dumps(strixup.json("plan", printed)["planned"])

    workflow = f"lab-{llama.lab.name}/{rollback['number']}-rollback"
    query = f"Kind = 'rollback' AND WorkflowId = '{workflow}'"
    assert eventually(lambda: temporal(strixup, "workflow", "list", "--query", query))


def test_other_commands_wait_their_turn_and_cancel_goes_back(llama, strixup):
    old, new = llama.digest(), llama.publish("good")
    file = llama.file()
    first = background(strixup, "upgrade", file, "--yes", "--json")
    eventually(lambda: status(strixup, file)["state"] == "running")
    for command in ("apply", "down", "rollback"):
        assert "strixup upgrade is running" in strixup(command, file, "--yes", expect=1).stderr
    eventually(lambda: new in llama.head.run(RUNNING).stdout, 600, "the switch")
    assert strixup.json("cancel", file)["restored"]
    assert json.loads(first.communicate()[0])["outcome"] == "restored"
    assert llama.digest() == old


class TrialStorm(Storm):
    def __init__(self, cluster, file, chance, command):
        def latest():
            return status(cluster.strixup, file)["since"]

        before = latest()
        super().__init__(cluster.lab, cluster.strixup, file, chance, command)
        eventually(lambda: latest() != before, what="the trial to start")

    def under_way(self):
        return self.follower.poll() is None


def test_thirty_faults_during_trials_all_end_with_a_proven_state_serving(llama, strixup):
    chance = random.Random(3)
    due = (QUICK * 5)[:30]
    chance.shuffle(due)
    struck = Counter()
    turns = [("upgrade", "good"), ("rollback", None), ("apply", "broken"), ("upgrade", "babbling")]
    before = llama.digest()
    for command, quality in turns * 4:
        old = llama.digest()
        new = llama.publish(quality) if quality else before
        if new == old:
            continue
        file = pinned_to(llama, new) if command == "apply" else llama.file()
        storm = TrialStorm(llama, file, chance, command)
        for kind in due[:8]:
            time.sleep(chance.uniform(0, 8))
            if storm.under_way() and storm.strike(kind):
                due.remove(kind)
                struck[kind] += 1
        storm.mend()
        storm.follower.communicate(timeout=900)
        outcome = finished(strixup, file)
        print(f"{command} {quality}: {outcome['state']}, {outcome['causes']}, {dict(struck)}")
        # Faults may cost a good state its trial too.
        assert outcome["restored"] or quality not in ("broken", "babbling"), outcome
        assert llama.digest() == (old if outcome["restored"] else new)
        strixup("cancel", file)
        before = old
        if not due:
            return
    pytest.fail(f"the trials ended too soon for {due}")


def test_thirty_faults_with_two_controllers_competing_end_with_one_good_file_serving(
    llama, own_strixup, second_strixup, request
):
    chance = random.Random(4)
    due = KILLS * 6 + ["power"] * 6 + FREEZES
    chance.shuffle(due)
    contest = Contest(llama, [own_strixup, second_strixup], chance)
    request.addfinalizer(contest.close)
    turns = [("good", "good"), ("good", "bad"), ("bad", "bad"), ("bad", "good")]
    for qualities in turns * 4:
        contest.begin(qualities)
        for kind in due[:5]:
            time.sleep(chance.uniform(0, 8))
            if contest.strike(kind):
                due.remove(kind)
        contest.end()
        contest.judge()
        if not due:
            return
    pytest.fail(f"the rounds ended too soon for {due}")
