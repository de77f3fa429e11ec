"""Where the time of a wait went."""

import json
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from strixbench import figures
from strixbench.figures import Figures

Profile = dict[str, float]
"""Seconds, by what they were spent on."""

PHASES = ("waiting", "checking", "loading")


def by_step(timeline: Sequence[Any]) -> Profile:
    """How long each step of a run was at work on any node. Steps may overlap."""
    seconds: Profile = {}
    reached: dict[str, int] = {}
    for call in sorted(timeline, key=lambda each: each["startedAt"]):
        step = "reboot" if call["verb"] == "REBOOT" else call["step"]
        start = max(call["startedAt"], reached.get(step, 0))
        reached[step] = max(call["startedAt"] + call["millis"], start)
        seconds[step] = seconds.get(step, 0) + (reached[step] - start) / 1000
    return seconds


def by_phase(journal: str, began: float, ended: float) -> Profile:
    """Splits an outage at each phase that the head's supervisor logged, in journalctl's JSON."""
    moments = {"restarting": began}
    for entry in map(json.loads, journal.splitlines()):
        moment = int(entry["__REALTIME_TIMESTAMP"]) / 1e6
        for phase in PHASES:
            if began < moment < ended and str(entry["MESSAGE"]).startswith(f"strixup: {phase}"):
                moments.setdefault(phase, moment)
    spans = pairwise([*moments.values(), ended])
    return {phase: end - start for phase, (start, end) in zip(moments, spans, strict=True)}


def summary(profiles: Sequence[Profile]) -> Figures:
    names = dict.fromkeys(name for profile in profiles for name in profile)
    return {name: figures.spread([each.get(name, 0) for each in profiles]) for name in names}
