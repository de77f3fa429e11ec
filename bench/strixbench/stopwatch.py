"""Times whole processes. Each tool has a cgroup, which counts and ends its daemons too."""

import shlex
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from strixlab.commands import LabError, Word
from strixlab.instance import Instance
from strixlab.processes import Group

PATIENCE_SECONDS = 3 * 3600


@dataclass(frozen=True)
class Timing:
    seconds: float
    controller_cpu: float
    nodes_cpu: float
    stdout: str


def cpu_seconds(group: Group) -> float:
    """All that the group's processes have used, those that have ended included."""
    fields = dict(line.split() for line in (group.path / "cpu.stat").read_text().splitlines())
    return int(fields["usage_usec"]) / 1e6


def measure(
    command: Sequence[Word], environment: Mapping[str, str], group: Group, lab: Instance
) -> Timing:
    words = [str(word) for word in command]
    nodes = [Group.of(lab, node.name) for node in lab.nodes()] if lab.folder.exists() else []
    group.path.mkdir(parents=True, exist_ok=True)
    # Files, since a daemon that the command leaves behind would hold a pipe open.
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        # Joining a cgroup takes milliseconds, so the process waits at a gate until that is done.
        gated = ["sh", "-c", 'read -r _ && exec "$@"', "sh", *words]
        process = subprocess.Popen(
            gated, stdin=subprocess.PIPE, stdout=stdout, stderr=stderr, env=environment
        )
        (group.path / "cgroup.procs").write_text(str(process.pid))
        # A wait with a timeout would poll, and so round the time up.
        watchdog = threading.Timer(PATIENCE_SECONDS, process.kill)
        watchdog.daemon = True
        watchdog.start()

        controller_before, nodes_before = cpu_seconds(group), sum(map(cpu_seconds, nodes))
        started = time.perf_counter()
        process.communicate(b"\n")
        seconds = time.perf_counter() - started
        controller_cpu = cpu_seconds(group) - controller_before
        nodes_cpu = sum(map(cpu_seconds, nodes)) - nodes_before

        watchdog.cancel()
        stdout.seek(0)
        stderr.seek(0)
        if process.returncode != 0:
            output = "\n".join((stdout.read() + stderr.read()).splitlines()[-40:])
            raise LabError(f"`{shlex.join(words)}` exited with {process.returncode}:\n{output}")
        return Timing(seconds, controller_cpu, nodes_cpu, stdout.read())
