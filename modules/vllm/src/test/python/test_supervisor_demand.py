"""How the supervisors load and unload an on-demand model."""

from pathlib import Path

import pytest
from supervisor_pair import IDLE, PARIS, eventually, opened, prints


@pytest.fixture
def pair():
    with opened() as pair:
        yield pair


def start_on_demand(pair, inputs="first", **changes):
    """The service's unit leaves a link that names its inputs."""
    link = pair.folder / "0/strixup-vllm.inputs"
    link.parent.mkdir(exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(inputs)
    (pair.folder / "0/strixup/vllm.json").unlink(missing_ok=True)
    pair.start(0, number=3, onDemand=True, **changes)


def give_order(pair, order):
    """Returns once the supervisor has seen it."""
    (pair.folder / "0/strixup/orders").mkdir(parents=True, exist_ok=True)
    pair.write("0/strixup/orders/3", order)
    eventually(lambda: pair.listing().get("order") == order)


def has_unloaded(pair):
    pair.reaches("unloaded")
    return eventually(lambda: not (found := pair.listing())["has_memory"] and found)


def test_an_on_demand_model_runs_on_every_node_only_between_its_orders(pair):
    pid = pair.folder / "pid"
    pair.start(1, server=["sh", "-c", f"echo $$ > {pid}; exec sleep 600"])
    start_on_demand(pair)
    assert has_unloaded(pair)["unproven"]
    assert not pid.exists()
    assert not pair.socket.exists()

    for turn in (1, 2):
        give_order(pair, f"load {turn}")
        listed = pair.is_listed("open")
        assert (listed["number"], listed["has_memory"]) == (3, True)
        rank = Path("/proc", eventually(lambda: pid.exists() and pid.read_text().strip()))
        assert rank.exists()

        give_order(pair, f"unload {turn}")
        listed = has_unloaded(pair)
        assert (listed["state"], listed["unproven"], listed["failure"]) == ("unloaded", False, "")
        assert not rank.exists()
        pid.unlink()


def test_a_load_is_given_up_at_an_order_to_unload_and_that_is_no_failure(pair):
    start_on_demand(pair, nodes=["head"], server=IDLE)
    give_order(pair, "load 1")
    pair.reaches("loading")
    assert pair.listing()["state"] == "starting"

    give_order(pair, "unload 1")

    assert has_unloaded(pair)["unproven"]
    assert not pair.state().get("failures")


@pytest.mark.parametrize(
    ("texts", "inputs", "kept"),
    [(PARIS, "first", True), (PARIS, "second", False), ({}, "first", False)],
)
def test_only_a_good_proof_outlasts_the_supervisor_and_only_for_the_same_inputs(
    pair, texts, inputs, kept
):
    pair.answer(texts)
    start_on_demand(pair, nodes=["head"])
    give_order(pair, "load 1")
    proof = pair.reaches("serving")["proof"]
    assert proof["makesSense"] == bool(texts)
    give_order(pair, "unload 1")
    has_unloaded(pair)
    pair.stop(0)

    start_on_demand(pair, inputs, nodes=["head"])

    assert has_unloaded(pair)["unproven"] != kept
    assert pair.state()["proof"] == (proof if kept else None)


def test_a_load_that_fails_frees_its_memory_and_asks_for_no_further_turn(pair):
    crash = prints("torch.OutOfMemoryError: HIP out of memory", 1)
    start_on_demand(pair, nodes=["head"], server=crash)
    give_order(pair, "load 1")
    assert "does not fit in memory" in pair.is_listed("failed")["failure"]

    give_order(pair, "unload 1")

    listed = has_unloaded(pair)
    assert "does not fit in memory" in listed["failure"]
    assert not listed["unproven"]
    assert pair.state()["failures"] >= 1
