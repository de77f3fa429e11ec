"""Samples, summed up."""

import statistics
from collections.abc import Sequence
from typing import Any

from strixbench.stopwatch import Timing

Figures = dict[str, Any]
"""A part's results, as they are kept and printed in JSON."""


def spread(samples: Sequence[float]) -> Figures:
    return {
        "median": round(statistics.median(samples), 3),
        "min": round(min(samples), 3),
        "max": round(max(samples), 3),
        "samples": [round(sample, 3) for sample in samples],
    }


def times(timings: Sequence[Timing]) -> Figures:
    return {
        "seconds": spread([timing.seconds for timing in timings]),
        "controllerCpuSeconds": spread([timing.controller_cpu for timing in timings]),
        "nodesCpuSeconds": spread([timing.nodes_cpu for timing in timings]),
    }


def ratio(first: Figures, second: Figures) -> float:
    """Of two results of `times`: how many times as long the first took."""
    return float(round(first["seconds"]["median"] / second["seconds"]["median"], 2))


def ratios(parts: Figures) -> dict[str, float]:
    """Each peer's time over strixup's, for the comparisons that have been run."""
    return {
        f"{part}Vs{peer.capitalize()}": ratio(tools[peer], tools["strixup"])
        for part in ("noop", "delayed", "fresh", "equal")
        if (tools := parts.get(part, {}).get("tools"))
        for peer in tools
        if peer != "strixup"
    }
