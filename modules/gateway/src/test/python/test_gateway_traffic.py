"""Which requests pass, wait or are refused, on a clock that the test moves."""

import random
from collections import Counter

import pytest
from gateway_program import holds, loader, servers, traffic

HOLD, SUSPECT = holds.HOLD_SECONDS, holds.SUSPECT_SECONDS
WAIT, DRAIN = 1200, 600


class Scene:
    """All that these tests know of traffic.py's interface. Each event ends in a decision."""

    def __init__(self, state="open", capacity=0, queue=8, wait=WAIT):
        limits = servers.Limits(queue, wait, DRAIN)
        self.traffic = traffic.Traffic(limits, holds.Holds(), loader.Loader({}, 0))
        self.now, self.capacity, self.verdicts = 0.0, capacity, {}
        self.server(state)

    def after(self, seconds):
        self.now += seconds
        decided = {
            name: getattr(it, "value", "pass") for name, it in self.traffic.decide(self.now).items()
        }
        assert not decided.keys() & self.verdicts.keys()
        self.verdicts |= decided
        return decided

    def server(self, state, **more):
        listed = servers.Server(0, state, self.now, self.capacity, **more)
        self.traffic.observe(servers.Plan(), [listed], self.now)
        return self.after(0)

    def arrive(self, *tickets):
        for ticket in tickets:
            self.traffic.arrive(ticket, servers.Wish(), self.now)
        return self.after(0)

    def leave(self, ticket):
        self.traffic.leave(ticket, self.now)
        return self.after(0)

    def hold(self, holder="run"):
        self.traffic.holds.hold(holder, [0], self.now)
        return self.after(0)

    def release(self, holder="run", interrupted=False):
        self.traffic.holds.release(holder, interrupted, self.now)
        return self.after(0)

    def trust(self):
        self.traffic.holds = holds.Holds()
        return self.after(0)

    def draining(self, connections, holder="run"):
        self.traffic.count({0: connections}, self.now)
        return self.traffic.worth_draining(holder, self.now)


def test_a_full_server_takes_the_oldest_waiter_next():
    scene = Scene(capacity=2)
    assert scene.arrive(*"abcde") == {"a": "pass", "b": "pass"}
    assert scene.leave("c") == {}
    assert scene.leave("b") == {"d": "pass"}


@pytest.mark.parametrize("queue", [0, 2])
def test_the_queue_counts_only_those_who_wait_and_refuses_the_newest(queue):
    scene = Scene(capacity=1, queue=queue)
    assert scene.arrive(*range(queue + 2)) == {0: "pass", queue + 1: "queue_full"}


def test_a_wait_ends_at_its_limit():
    scene = Scene("starting")
    scene.arrive("a")
    assert scene.after(WAIT - 1) == {}
    assert scene.after(1) == {"a": "wait_timeout"}


@pytest.mark.parametrize("state", ["failed", "absent"])
def test_a_crash_refuses_waiters_and_newcomers_at_once(state):
    scene = Scene(capacity=1)
    scene.arrive("a", "b")
    assert scene.server(state) == {"b": "server_down"}
    assert scene.arrive("c") == {"c": "server_down"}


def test_clients_wait_through_a_planned_restart():
    scene = Scene()
    scene.hold()
    scene.arrive("a")
    scene.server("absent")
    scene.release(interrupted=True)
    scene.after(5)
    scene.server("starting")
    scene.after(WAIT - 10)
    assert scene.verdicts == {}
    assert scene.server("open") == {"a": "pass"}


def test_every_holder_must_release():
    scene = Scene()
    scene.hold("one")
    scene.hold("two")
    scene.arrive("a")
    assert scene.release("one") == {}
    assert scene.release("two") == {"a": "pass"}


def test_a_hold_that_is_not_renewed_expires():
    scene = Scene()
    scene.hold()
    scene.arrive("a")
    scene.after(HOLD - 1)
    scene.hold()
    assert scene.after(HOLD - 1) == {}
    assert scene.after(1) == {"a": "pass"}


def test_a_hold_outlasts_a_slow_start_so_that_the_candidate_can_be_measured():
    scene = Scene("starting")
    scene.hold()
    scene.after(10 * WAIT)
    scene.arrive("a")
    assert scene.server("open") == {}
    assert scene.after(HOLD - 1) == {}
    assert scene.trust() == {"a": "pass"}


def test_a_server_that_may_have_been_harmed_gets_time_to_notice():
    scene = Scene()
    scene.hold()
    scene.release(interrupted=True)
    scene.arrive("a")
    assert scene.after(SUSPECT - 1) == {}
    assert scene.after(1) == {"a": "pass"}


def test_a_server_that_never_returns_ends_in_quick_errors():
    scene = Scene("absent")
    scene.hold()
    scene.hold("other")
    scene.release("other", interrupted=True)
    scene.after(WAIT)
    assert scene.arrive("a") == {"a": "server_down"}


def test_a_drain_ends_with_the_last_request_or_at_its_limit():
    scene = Scene()
    scene.arrive("a", "b")
    scene.hold()
    assert scene.draining(connections=0) == 2
    scene.leave("a")
    for _ in range(DRAIN - 1):
        scene.after(1)
        scene.hold()
    assert scene.draining(connections=1) == 1
    scene.after(1)
    assert scene.draining(connections=1) == 0


def test_a_request_whose_end_was_not_reported_frees_its_place():
    scene = Scene(capacity=1)
    scene.arrive("a", "b")
    scene.after(10)
    assert scene.draining(connections=0) == 0
    assert scene.after(0) == {"b": "pass"}


def test_a_new_scheduler_drains_the_requests_that_the_last_one_passed():
    scene = Scene()
    scene.hold()
    assert scene.draining(connections=3) == 3


class Walk:
    """Random events, beside a record of its own of what the rules must allow."""

    def __init__(self, seed):
        self.dice = dice = random.Random(seed)
        self.capacity, self.queue = dice.choice([0, 1, 3]), dice.choice([0, 2, 6])
        self.wait = dice.choice([0, 30, WAIT])
        self.scene = Scene("open", self.capacity, self.queue, self.wait)
        self.state, self.waiting, self.running = "open", {}, []
        # When each hold was renewed, and when the last one that may still count was.
        self.holds, self.last_hold = {}, None

    def event(self, ticket):
        dice, scene = self.dice, self.scene
        holder = dice.choice("xy")
        match dice.choices(
            ["arrive", "leave", "time", "server", "hold", "release", "trust"], [9, 5, 4, 2, 1, 2, 1]
        )[0]:
            case "arrive":
                self.waiting[ticket] = scene.now
                return scene.arrive(ticket)
            case "leave" if present := [*self.waiting, *self.running]:
                gone = dice.choice(present)
                if self.waiting.pop(gone, None) is None:
                    self.running.remove(gone)
                return scene.leave(gone)
            case "server":
                self.state = dice.choice(["open", "open", "starting", "failed", "absent"])
                return scene.server(self.state)
            case "hold":
                self.holds[holder] = self.last_hold = scene.now
                return scene.hold(holder)
            case "release":
                self.holds.pop(holder, None)
                if interrupted := dice.random() < 0.3:
                    self.last_hold = scene.now
                return scene.release(holder, interrupted)
            case "trust":
                self.holds, self.last_hold = {}, None
                return scene.trust()
        return scene.after(dice.choice([0.1, 3, 25, 400]))

    def check(self, verdicts):
        now, up = self.scene.now, self.state in ("open", "starting")
        for ticket, verdict in verdicts.items():
            oldest, arrived = next(iter(self.waiting)), self.waiting.pop(ticket)
            if verdict == "pass":
                assert ticket == oldest
                assert self.state == "open"
                assert all(now - at >= min(HOLD, self.wait) for at in self.holds.values())
                self.running.append(ticket)
            assert verdict != "wait_timeout" or now - arrived >= self.wait
            assert verdict != "queue_full" or len(self.waiting) == self.queue
            assert verdict != "server_down" or not up
        assert len(self.waiting) <= self.queue
        assert not self.capacity or len(self.running) <= self.capacity
        assert all(now - arrived < self.wait for arrived in self.waiting.values())
        if self.waiting and self.last_hold is None:
            full = self.state == "open" and 0 < self.capacity == len(self.running)
            assert full or self.state == "starting"

    def drain(self):
        self.holds["drain"] = self.last_hold = self.scene.now
        self.check(self.scene.hold("drain"))
        while self.running:
            assert "pass" not in self.scene.leave(self.running.pop()).values()
        assert self.scene.draining(connections=0, holder="drain") == 0


def test_the_rules_hold_through_random_events():
    seen = Counter()
    for seed in range(150):
        walk = Walk(seed)
        try:
            for ticket in range(200):
                walk.check(walk.event(ticket))
            walk.drain()
        except AssertionError as broken:
            broken.add_note(f"The seed is {seed}.")
            raise
        seen.update(walk.scene.verdicts.values())
    assert min(seen[verdict] for verdict in ["pass", *(it.value for it in traffic.Refusal)]) > 250


def test_clients_wait_while_a_candidate_runs_whatever_becomes_of_it():
    scene = Scene()
    scene.server("open", candidate=True)
    assert scene.arrive("a") == scene.after(2 * HOLD) == {}
    assert scene.server("failed", candidate=True) == scene.trust() == {}
    assert scene.server("open") == {"a": "pass"}
