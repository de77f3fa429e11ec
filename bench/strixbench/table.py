"""The kept results as Markdown: the comparison, then each target beside its figure."""

from collections.abc import Iterator, Sequence

from strixbench import figures
from strixbench.figures import Figures
from strixlab import release

Row = Sequence[str]


def comparisons(parts: Figures) -> dict[str, Figures]:
    """Each tool's times, by the job's title."""
    delay = parts.get("delayed", {}).get("roundTripMillis")
    titles = {
        "noop": "Nothing to change",
        "unconnected": "Nothing to change, no connection open",
        "delayed": f"Nothing to change, {delay} ms away",
        "fresh": "Fresh nodes, with a reboot",
        "equal": "Fresh nodes, with the peers doing the same work",
    }
    return {title: parts[part]["tools"] for part, title in titles.items() if part in parts}


def seconds(spread: Figures) -> str:
    digits = 2 if spread["median"] < 10 else 1
    median, least, most = (f"{spread[key]:.{digits}f}" for key in ("median", "min", "max"))
    return f"{median} s" if len(spread["samples"]) == 1 else f"{median} s ({least} to {most})"


def markdown(parts: Figures) -> str:
    jobs = [
        [title, *(_beside(times, tools["strixup"]) for times in tools.values())]
        for title, tools in comparisons(parts).items()
    ]
    tables = [
        _table(["Two nodes", "strixup", "Ansible", "pyinfra"], jobs),
        _table(["Measure", "Figure", "Target"], [*_light(parts), *_heavy(parts), *_waits(parts)]),
        _table(["Several models", "Figure", "Target"], list(_models(parts))),
        _survey(parts.get("survey", {}).get("clusters", [])),
        _table(["Gateway", "No proxy", "strixup", "LiteLLM"], list(_gateway(parts))),
    ]
    return "\n".join(filter(None, tables))


def _light(parts: Figures) -> Iterator[Row]:
    if part := parts.get("reboot"):
        yield "A node's SSH is back, to the next step", seconds(part["gapSeconds"]), "Under 2 s"
    if part := parts.get("commands"):
        for engine in ("running", "stopped"):
            commands = dict(part[engine])
            baseline = commands.pop("baseline")
            yield f"Bare JVM with picocli, engine {engine}", seconds(baseline["seconds"]), ""
            for name, times in commands.items():
                target = "" if (name, engine) == ("validate", "stopped") else "At most 3x"
                yield f"`{name}`, engine {engine}", _beside(times, baseline), target
    if part := parts.get("cold"):
        for name, times in part["commands"].items():
            added = times["addedSeconds"]
            factor = added["median"] / part["baselineSeconds"]["median"]
            figure = f"{seconds(added)}, {factor:.0f}x a bare JVM"
            yield f"Cold start, added to `{name}`", figure, ""
    if part := parts.get("idle"):
        rss, pss = (sum(part[key].values()) for key in ("rssMegabytes", "pssMegabytes"))
        yield "Watching engine's memory", f"{rss:.0f} MB RSS, {pss:.0f} MB PSS", "Under 400 MB"
        yield "Watching engine's processor time", f"{part['percentOfCore']}% of a core", "Under 1%"


def _heavy(parts: Figures) -> Iterator[Row]:
    if part := parts.get("scale"):
        for size, target in (("few", ""), ("many", "At most 4x")):
            figure = f"{_beside(part[size], part['few'])}; {_cpu(part[size])}"
            yield f"Nothing to change, {part[size]['nodes']} nodes", figure, target
    if part := parts.get("large"):
        job = f"{part['nodes']} fresh nodes"
        yield job, f"{seconds(part['seconds'])}; {_cpu(part)}", "Completes"
        yield f"{job}: worker's peak", f"{part['workerPeakMegabytes']:.0f} MB", "Under 512 MB"
        yield f"{job}: longest history", f"{part['mostEvents']:,} events", "At most 10,000"
    if part := parts.get("aged"):
        for command, times in part["commands"].items():
            for size, target in (("few", ""), ("many", "At most 1.5x")):
                job = f"`{command}` after {part['runs'][size]:,} runs"
                yield job, _beside(times[size], times["few"], 2), target


def _waits(parts: Figures) -> Iterator[Row]:
    def against(part: Figures, other: str, words: str) -> str:
        return (
            f"{_beside(part['strixup'], part[other], 2)} {words} {seconds(part[other]['seconds'])}"
        )

    def download(times: Figures, line_seconds: float) -> str:
        share = line_seconds / times["strixup"]["seconds"]["median"]
        return f"{against(times, 'hf', '`hf download`,')}; {share:.0%} of the line"

    if part := parts.get("serving"):
        figure = against(part, "release", f"`{release.COMMIT}`'s")
        yield "Bring-up to the first token", figure, "At most 0.8x"
    if part := parts.get("switch"):
        yield (
            "Outage of a model switch",
            against(part, "byHand", "a start by hand,"),
            "At most 1.1x",
        )
    if part := parts.get("weights"):
        for delay, times in part["byDelay"].items():
            figure = download(times, part["lineSeconds"])
            yield f"Weights, {delay} ms away", figure, "At most 1x; 90%"
    if part := parts.get("capped"):
        for shape, times in part["byShape"].items():
            figure = download(times, times["lineSeconds"])
            yield f"Weights over capped connections, {shape}", figure, "At most 1x; 85%"


def _models(parts: Figures) -> Iterator[Row]:
    if part := parts.get("replicas"):
        one, two = (part["tokensPerSecond"][name]["median"] for name in ("one", "two"))
        figure = f"{two:.0f} against {one:.0f}, {two / one:.2f}x"
        yield "Tokens a second for 8 clients: two replicas over one", figure, "At least 1.7x"
    if part := parts.get("demand"):
        figure = (
            f"{_beside(part['strixup'], part['byHand'], 2)} {seconds(part['byHand']['seconds'])}"
        )
        yield (
            "An unloaded model's answer, over a start by hand",
            figure,
            "At most 1.15x, or 1 s more",
        )
    if part := parts.get("several"):
        figure = f"{_beside(part['five'], part['one'], 2)} {seconds(part['one']['seconds'])}"
        yield "Nothing to change: five models over one", figure, "At most 2x"


def _survey(clusters: Sequence[Figures]) -> str:
    rows = [
        [f"`{line}`", *(f"{it['commands'][line]['seconds']['median']:.2f} s" for it in clusters)]
        for line in (clusters[0]["commands"] if clusters else [])
    ]
    return _table(["Nodes, models", *(f"{it['nodes']}, {it['models']}" for it in clusters)], rows)


def _gateway(parts: Figures) -> Iterator[Row]:
    def cell(spread: Figures, unit: str = "") -> str:
        digits = 1 if spread["median"] < 100 else 0
        median, least, most = (f"{spread[key]:,.{digits}f}" for key in ("median", "min", "max"))
        return f"{median}{unit} ({least} to {most})"

    if not (part := parts.get("gateway")):
        return
    loads = {
        f"{'4 MB' if load['promptBytes'] > 1e6 else 'small'}, {load['streams']} at once": load
        for load in part["loads"]
    }
    for title, load in loads.items():
        added = (f"+{cell(each, ' ms')}" for each in load["addedMillis"].values())
        yield f"First token: {title}", cell(load["firstTokenMillis"]["direct"], " ms"), *added
    for title, load in loads.items():
        yield f"Tokens a second: {title}", *map(cell, load["tokensPerSecond"].values())
    for moment in ("idle", "peak"):
        sizes = (f"{each[moment]:,.0f} MB" for each in part["rssMegabytes"].values())
        yield f"Memory, {moment}", "", *sizes


def _beside(times: Figures, reference: Figures, digits: int = 1) -> str:
    factor = "" if times is reference else f", {figures.ratio(times, reference):.{digits}f}x"
    return seconds(times["seconds"]) + factor


def _cpu(times: Figures) -> str:
    controller, nodes = (times[f"{side}CpuSeconds"]["median"] for side in ("controller", "nodes"))
    return f"CPU {controller:.1f} s on the controller, {nodes:.1f} s on the nodes"


def _table(headings: Row, rows: Sequence[Row]) -> str:
    if not rows:
        return ""
    head, *body = (f"| {' | '.join(row)} |" for row in (headings, *rows))
    return "\n".join([head, "|---" * len(headings) + "|", *body, ""])
