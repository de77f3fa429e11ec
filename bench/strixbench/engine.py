"""The parts that measure strixup's own commands and its engine, on two nodes."""

import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from strixbench import figures, procfs, reboots, stopwatch, supplies
from strixbench.figures import Figures
from strixbench.rig import Rig
from strixbench.stopwatch import Timing
from strixlab.commands import run

SETTLING_SECONDS = 5
IDLE_SECONDS = 300


def commands(rig: Rig) -> Figures:
    """status, validate and --help, beside a JVM that only prints picocli's help"""
    rig.converged()
    without_engine: dict[str, Callable[[], Timing]] = {
        "baseline": _baseline(rig),
        "--help": partial(rig.strixup, "--help"),
        "validate": partial(rig.strixup, "validate", rig.lab.cluster_file),
    }
    status = partial(rig.strixup, "status", rig.lab.cluster_file)
    running = rig.compare(without_engine | {"status": status})
    rig.strixup.stop_engine()
    stopped = rig.compare(without_engine)
    rig.strixup("engine", "start")
    return {"running": running, "stopped": stopped}


def cold(rig: Rig) -> Figures:
    """what starting the engine adds to status, and to an apply with nothing to change"""
    rig.converged()
    subjects: dict[str, Callable[[], Timing]] = {
        "status": partial(rig.strixup, "status", rig.lab.cluster_file),
        "apply": rig.strixup.apply,
    }
    bare = _baseline(rig)
    results, baseline = {}, []
    for name, command in subjects.items():
        # Warm first: an engine that has only just started would flatter the difference.
        command()
        warm = figures.spread([command().seconds for _ in range(rig.runs)])
        samples = []
        for _ in range(rig.runs):
            rig.strixup.stop_engine()
            baseline.append(bare().seconds)  # beside a starting engine it would be slower
            samples.append(command().seconds)
        added = [sample - warm["median"] for sample in samples]
        results[name] = {"warmSeconds": warm, "addedSeconds": figures.spread(added)}
    return {"commands": results, "baselineSeconds": figures.spread(baseline)}


def idle(rig: Rig) -> Figures:
    """the engine's memory and processor time from one check of watch to the next"""
    rig.converged()
    rig.strixup("watch", rig.lab.cluster_file, "--every", f"{IDLE_SECONDS}s")
    engine = rig.strixup.json("engine", "status")
    time.sleep(SETTLING_SECONDS)
    before = stopwatch.cpu_seconds(rig.strixup.group)
    time.sleep(IDLE_SECONDS)
    used = stopwatch.cpu_seconds(rig.strixup.group) - before
    results: Figures = {"percentOfCore": round(100 * used / IDLE_SECONDS, 2)}
    processes = {"server": _family(engine["serverPid"]), "worker": [engine["workerPid"]]}
    for field in ("Rss", "Pss"):
        results[f"{field.lower()}Megabytes"] = {
            part: sum(procfs.megabytes(f"{pid}/smaps_rollup", field) for pid in pids)
            for part, pids in processes.items()
        }
    rig.strixup("watch", rig.lab.cluster_file, "--off")
    return results


def _family(pid: int) -> list[int]:
    """A process and its descendants: the server has a relay beside it in its namespace."""
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for listed in lists for child in listed.read_text().split()]
    return [pid, *(member for child in children for member in _family(child))]


def reboot(rig: Rig) -> Figures:
    """from a node's SSH being back to the next step starting; free after fresh"""
    if not rig.reboot_gaps:
        rig.warm()
        for _ in range(rig.runs):
            rig.fresh()
            with reboots.watched(rig.lab) as returns:
                rig.timed(rig.strixup)
            rig.reboot_gaps += reboots.gaps(rig.strixup.timeline(), returns)
    return {"gapSeconds": figures.spread(rig.reboot_gaps)}


def _baseline(rig: Rig) -> Callable[[], Timing]:
    """With the Java and the picocli that strixup uses."""
    picocli = next((rig.strixup.launcher.parent.parent / "lib").glob("*picocli*.jar"))
    classes = rig.strixup.folder.parent / "baseline"
    source = Path(__file__).with_name("Help.java")
    run(supplies.java("javac"), "-proc:none", "-cp", picocli, "-d", classes, source)
    path = f"{picocli}{os.pathsep}{classes}"
    return partial(rig.strixup.execute, supplies.java(), "-cp", path, "Help", "--help")
