"""The parts in which strixup, Ansible and pyinfra do the same job."""

import time
from collections.abc import Callable

from strixbench import endstate, figures, profiles, reboots
from strixbench.figures import Figures
from strixbench.rig import Rig
from strixbench.stopwatch import Timing
from strixlab import relay

ROUND_TRIP_MILLIS = 50
SETTLING_SECONDS = 0.3


def noop(rig: Rig) -> Figures:
    """apply with nothing to change, beside the peers"""
    rig.converged(rig.peers)
    return _noops(rig)


def unconnected(rig: Rig) -> Figures:
    """the same, with no SSH connection left open from the last run"""
    rig.converged(rig.tools)

    def disconnect() -> None:
        for node in rig.lab.nodes():
            relay.inject(node, "drop")

    return _noops(rig, disconnect)


def delayed(rig: Rig) -> Figures:
    """noop, with 50 ms of round-trip delay to the nodes"""
    rig.converged(rig.peers)
    for node in rig.lab.nodes():
        relay.delay(node, ROUND_TRIP_MILLIS)
    results = _noops(rig)
    for node in rig.lab.nodes():
        relay.delay(node, 0)
    return results | {"roundTripMillis": ROUND_TRIP_MILLIS}


def fresh(rig: Rig) -> Figures:
    """new nodes to the end state, reboot included, beside the peers"""
    rig.warm(rig.peers)
    return _fresh(rig)


def equal(rig: Rig) -> Figures:
    """the same, with the peers also rebooting one node first and measuring the link"""
    rig.warm(rig.peers)
    for peer in rig.peers:
        peer.thorough = True
    results = _fresh(rig)
    for peer in rig.peers:
        peer.thorough = False
    return results


def _fresh(rig: Rig) -> Figures:
    timings: dict[str, list[Timing]] = {tool.name: [] for tool in rig.tools}
    steps: list[profiles.Profile] = []
    expected: endstate.State = frozenset()
    for tool in rig.in_turn(rig.tools):
        rig.fresh()
        with reboots.watched(rig.lab) as returns:
            timings[tool.name].append(rig.timed(tool))
        state = endstate.read(rig.lab)
        if tool is rig.strixup:
            timeline = rig.strixup.timeline()
            rig.reboot_gaps += reboots.gaps(timeline, returns)
            steps.append(profiles.by_step(timeline))
        if not expected:
            expected = state
            endstate.prove_reader(rig.lab, state)
        endstate.require_same(expected, state, f"{tool.name} (+) ended unlike strixup at first (-)")
    return _summary(timings) | {"factsCompared": len(expected), "profile": profiles.summary(steps)}


def _noops(rig: Rig, prepare: Callable[[], None] = lambda: None) -> Figures:
    timings: dict[str, list[Timing]] = {tool.name: [] for tool in rig.tools}
    for tool in rig.in_turn(rig.tools):
        prepare()
        time.sleep(SETTLING_SECONDS)
        timings[tool.name].append(rig.noop(tool))
    return _summary(timings)


def _summary(timings: dict[str, list[Timing]]) -> Figures:
    return {"tools": {name: figures.times(each) for name, each in timings.items()}}
