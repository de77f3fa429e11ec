"""Makes all of a lab's nodes together weigh as much as one program with the host's scheduler.

Otherwise 64 busy nodes leave a controller on the same cores a hundredth of them. The lab's own
cgroup sees to this, except on hosts that keep the processor in the older hierarchy.
"""

import os
from contextlib import suppress
from pathlib import Path

from strixlab.instance import Instance


def join(lab: Instance) -> None:
    """Counts this process, and all that it starts, among the nodes."""
    for folder in _groups(lab):
        # A host that has the hierarchy read-only merely shares its processor less fairly.
        with suppress(OSError):
            folder.mkdir(exist_ok=True)
            (folder / "cgroup.procs").write_text(str(os.getpid()))


def remove(lab: Instance) -> None:
    for folder in _groups(lab):
        with suppress(OSError):
            folder.rmdir()


def _groups(lab: Instance) -> list[Path]:
    mounts = (line.split() for line in Path("/proc/mounts").read_text().splitlines())
    return [
        Path(point, f"strixup-lab.{lab.name}")
        for _, point, kind, options, *_ in mounts
        if kind == "cgroup" and "cpu" in options.split(",")
    ]
