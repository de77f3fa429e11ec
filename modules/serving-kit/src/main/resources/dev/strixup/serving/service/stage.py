"""One container of a round, and what its output says."""

import os
import re
import subprocess
import threading
from collections import deque
from contextlib import suppress
from pathlib import Path

from engine import SERVER, Config, Engine, Problem
from known_errors import KnownErrors

ERROR = re.compile(r"\b\w+(Error|Exception)(: |$)")
DECORATION = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x08\x0b-\x1f]")
# Servers log their requests in many formats, and a client may put a key or a prompt in its query.
QUERY = re.compile(r"(?<!\S)([^\s/]*/[^\s?]*)\?\S+")
PAGES_OF_PROGRESS = 20_000


class Stage:
    def __init__(self, name: str, engine: Engine, config: Config) -> None:
        self.name, self.config = name, config
        self.log = engine.log(name, config)
        self.tail: deque[str] = deque(maxlen=15)
        self.lines = 0
        self.known = KnownErrors(config["knownErrors"])
        self.first_error = ""
        self.process = subprocess.Popen(
            config["stages"][name],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
        self.reader = threading.Thread(target=self.read, daemon=True)
        self.reader.start()

    def read(self) -> None:
        for raw in self.process.stdout or ():
            for whole in filter(None, self.log.read(DECORATION.sub("", raw).rstrip())):
                line = QUERY.sub(r"\1", whole)
                print(line, flush=True)
                self.known.note(line)
                self.note(line[:500])

    def note(self, line: str) -> None:
        if self.log.is_progress(line):
            self.lines += 1
            self.tail.append(line)
        if not self.first_error and ERROR.search(line) and not self.log.is_harmless(line):
            self.first_error = line

    def forget_errors(self) -> None:
        """What was survived is not the cause of a later end."""
        self.known.forget()
        self.first_error = ""

    def ended(self) -> bool:
        if self.process.poll() is None:
            return False
        self.reader.join(2)
        return True

    def failure(self, ended: bool) -> Problem:
        """Why the stage counts as failed; empty if it does not."""
        if (fault := self.log.fault(ended)) or not ended:
            return fault
        code = self.process.returncode
        if code == 0 and self.name != SERVER:
            return {}
        killed = " It was killed: `journalctl -k` tells whether memory ran out." * (code == 137)
        return self.explain(
            f"The {self.name} ended with exit code {code}",
            f"The cause is not known. `strixup logs` shows the whole log.{killed}",
        )

    def complaint(self) -> Problem:
        """What the output says is wrong, if anything. A rank may outlive its own exception."""
        return self.explain("", "") if self.known.cause() or self.first_error else {}

    def explain(self, problem: str, remedy: str) -> Problem:
        """The cause that the output names, else the given words."""
        if cause := self.known.cause():
            return cause
        lines = list(self.tail.copy())
        if self.first_error and self.first_error not in lines:
            lines = [self.first_error, "...", *lines]
        return {"problem": problem, "evidence": "\n".join(lines), "remedy": remedy}

    def stop(self) -> None:
        """Kills: a rank has nothing to save, and a frozen one heeds no other signal."""
        if self.process.poll() is None:
            subprocess.run(self.config["remove"], stdout=subprocess.DEVNULL)
            self.process.kill()
            self.process.wait()
            # The container may have been made only after the first try.
            subprocess.run(self.config["remove"], stdout=subprocess.DEVNULL)


class Activity:
    """Counts signs that this node's ranks get on with loading.

    A silent compiler or loader touches new memory. A deadlock may spin, but touches none.
    """

    def __init__(self) -> None:
        self.count = self.lines = 0
        self.pages = pages_touched()

    def measure(self, stage: Stage | None) -> int:
        pages, lines = pages_touched(), stage.lines if stage else 0
        if lines != self.lines or abs(pages - self.pages) >= PAGES_OF_PROGRESS:
            self.count, self.lines, self.pages = self.count + 1, lines, pages
        return self.count


def pages_touched() -> int:
    total = 0
    for process in container_processes():
        with suppress(OSError):
            fields = (process / "stat").read_bytes().rpartition(b")")[2].split()
            total += sum(map(int, fields[7:11]))
    return total


def container_processes() -> list[Path]:
    """The folders in /proc of the services' containers: the user's, with a foreign group."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            owner = process.stat()
            if owner.st_uid == os.getuid() and owner.st_gid != os.getgid():
                found.append(process)
    return found
