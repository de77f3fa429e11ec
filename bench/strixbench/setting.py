"""The machine and the versions, without which a figure means little."""

import os
import platform
import re
import subprocess
from datetime import UTC, datetime
from pathlib import Path

from strixbench import procfs, supplies
from strixbench.figures import Figures
from strixlab.commands import CHECKOUT, run


def machine() -> Figures:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return {
        "processor": models[0] if models else platform.machine(),
        "cores": len(os.sched_getaffinity(0)),
        "memoryGigabytes": round(procfs.megabytes("meminfo", "MemTotal") / 1000),
        "system": platform.freedesktop_os_release()["PRETTY_NAME"],
        "kernel": platform.release(),
    }


def versions(launcher: Path) -> dict[str, str]:
    describe = ["git", "-C", str(CHECKOUT), "describe", "--always", "--dirty"]
    pins = (line.split("==") for line in supplies.REQUIREMENTS.read_text().split())
    return {
        "strixup": run(launcher, "--version").split()[-1],
        "checkout": subprocess.run(describe, capture_output=True, text=True).stdout.strip(),
        "java": run(supplies.java(), "--version").splitlines()[0],
        "python": run(supplies.program("python"), "--version").split()[-1],
        **{name: version for name, version in pins if name != "matplotlib"},
    }


def moment() -> Figures:
    """A load near the number of cores says that the machine was not quiet."""
    return {
        "at": datetime.now(UTC).isoformat(timespec="seconds"),
        "load": round(os.getloadavg()[0], 2),
    }
