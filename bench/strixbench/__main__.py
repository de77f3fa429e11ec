"""Measures strixup on lab nodes, beside Ansible and pyinfra. Needs root and a quiet machine."""

import argparse
import json
import os
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path

from strixbench import (
    aging,
    comparison,
    engine,
    heavy,
    models,
    proxies,
    setting,
    supplies,
    survey,
    waits,
)
from strixbench.figures import Figures
from strixbench.results import Results
from strixbench.rig import assembled
from strixlab import prerequisites
from strixlab.commands import CHECKOUT, LabError, run, say
from strixlab.instance import Instance

Parts = dict[str, Callable[..., Figures]]

# In the order of running, which lets one part use the nodes that the last has left.
USUAL: Parts = {
    "noop": comparison.noop,
    "unconnected": comparison.unconnected,
    "delayed": comparison.delayed,
    "idle": engine.idle,
    "commands": engine.commands,
    "cold": engine.cold,
    "fresh": comparison.fresh,
    "equal": comparison.equal,
    "reboot": engine.reboot,
}
HEAVY: Parts = {
    "scale": heavy.scale,
    "large": heavy.large,
    "aged": aging.aged,
    "serving": waits.serving,
    "switch": waits.switch,
    "weights": waits.weights,
    "capped": waits.capped,
    "replicas": models.replicas,
    "demand": models.demand,
    "several": models.several,
    "survey": survey.survey,
}
WITHOUT_NODES: Parts = {"gateway": proxies.gateway}
PARTS = WITHOUT_NODES | USUAL | HEAVY


def _arguments() -> argparse.Namespace:
    def listing(parts: Parts) -> str:
        return "".join(f"  {name:12} {part.__doc__}\n" for name, part in parts.items())

    parser = argparse.ArgumentParser(
        prog="bench/run",
        description=__doc__,
        epilog=f"parts that run by default:\n{listing(USUAL)}\n"
        f"only when named:\n{listing(HEAVY | WITHOUT_NODES)}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help="what to measure; other parts' figures are kept")
    add("--runs", type=int, default=5, metavar="N", help="samples for each median (default: 5)")
    add(
        "--nodes",
        type=int,
        choices=range(2, 65),
        metavar="N",
        help="for the parts that run only when named, except aged and gateway",
    )
    add("--age", type=int, metavar="N", help=f"the runs that aged makes (default: {aging.MANY})")
    add("--json", action="store_true", help="print every figure as one object, not the table")
    add("--redraw", action="store_true", help="measure nothing; use the figures that are kept")
    add("--strixup", type=Path, metavar="FILE", help="a release's bin/strixup, not the checkout's")
    add(
        "--output",
        type=Path,
        default=supplies.BENCH / "target",
        metavar="FOLDER",
        help="for results.json, performance.md and performance.svg (default: bench/target)",
    )
    arguments = parser.parse_intermixed_args()
    if unknown := [name for name in arguments.parts if name not in PARTS]:
        parser.error(f"there is no part {unknown[0]!r}; choose from {', '.join(PARTS)}")
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    if arguments.age is not None and arguments.age < aging.FEW:
        parser.error(f"--age must be at least {aging.FEW}")
    if arguments.strixup and not os.access(arguments.strixup, os.X_OK):
        parser.error(f"{arguments.strixup} is not a program")
    return arguments


def _built_checkout() -> Path:
    """The launcher that ./strixup ends in, without its search for newer sources."""
    say("building strixup, if it has changed")
    run(CHECKOUT / "strixup", "--version")
    return CHECKOUT / "engine/cli/target/checkout/bin/strixup"


def _measure(arguments: argparse.Namespace, results: Results) -> None:
    def keep(name: str, where: Figures, *given: object) -> None:
        say(f"== {name}: {PARTS[name].__doc__}")
        moment, started = setting.moment(), time.monotonic()
        results.keep(name, PARTS[name](*given) | moment | where)
        say(f"== {name} took {time.monotonic() - started:.0f} s")

    prerequisites.require_root()
    chosen = [name for name in PARTS if name in (arguments.parts or USUAL)]
    for name in (name for name in chosen if name in WITHOUT_NODES):
        keep(name, {"machine": setting.machine()}, arguments.runs)
    if not (on_nodes := [name for name in chosen if name not in WITHOUT_NODES]):
        return
    launcher = arguments.strixup.resolve() if arguments.strixup else _built_checkout()
    where = {"machine": setting.machine(), "versions": setting.versions(launcher)}
    with assembled(Instance.selected("bench"), launcher, arguments.runs) as rig:
        for name in on_nodes:
            given = arguments.age if name == "aged" else arguments.nodes
            keep(name, where, rig, *([given] if given and name in HEAVY else []))


def main() -> None:
    arguments = _arguments()
    results = Results(arguments.output)
    if not arguments.redraw:
        _measure(arguments, results)
    elif not results.file.exists():
        raise LabError(f"there is no {results.file} to draw from: measure first")
    markdown = results.render()
    say(f"the figures, the table and any chart are in {results.folder}")
    print(json.dumps(results.read()) if arguments.json else markdown.rstrip())


if __name__ == "__main__":
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        main()
    except LabError as error:
        sys.exit(f"bench: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
