"""The lab's background processes. Each lives in a cgroup, so none can outlast `down`."""

import os
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from strixlab.commands import LabError, Word, wait_until
from strixlab.instance import Instance


@dataclass(frozen=True)
class Group:
    path: Path

    @staticmethod
    def of(lab: Instance, *names: str) -> "Group":
        for mount in Path("/proc/mounts").read_text().splitlines():
            _, point, kind, *_ = mount.split()
            if kind == "cgroup2":
                return Group(Path(point, f"strixup-lab.{lab.name}", *names))
        raise LabError("the lab needs the unified cgroup hierarchy, and none is mounted")

    def start(
        self, command: Sequence[Word], log: Path, pass_fds: Sequence[int] = ()
    ) -> subprocess.Popen[bytes]:
        self.path.mkdir(parents=True, exist_ok=True)
        join = ["sh", "-c", 'echo $$ >"$0" && exec "$@"', self.path / "cgroup.procs"]
        with log.open("ab") as output:
            return subprocess.Popen(
                [str(word) for word in (*join, *command)],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd="/",
                pass_fds=pass_fds,
                start_new_session=True,
            )

    def running(self) -> bool:
        try:
            return "populated 1" in (self.path / "cgroup.events").read_text()
        except FileNotFoundError:
            return False

    def signal(self, number: int) -> None:
        for pid in (self.path / "cgroup.procs").read_text().split():
            with suppress(ProcessLookupError):
                os.kill(int(pid), number)

    def kill(self) -> None:
        """Ends every process here and below, and removes the cgroups."""
        if not self.path.exists():
            return
        (self.path / "cgroup.kill").write_text("1")
        wait_until(lambda: not self.running(), 120, f"processes are still left in {self.path}")
        for folder, _, _ in os.walk(self.path, topdown=False):
            os.rmdir(folder)
