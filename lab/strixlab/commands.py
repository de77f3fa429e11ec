"""Running programs on the machine that hosts the lab."""

import shlex
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

LAB = Path(__file__).resolve().parent.parent
CHECKOUT = LAB.parent

Word = str | int | Path


class LabError(Exception):
    """A failure whose message is all that the user needs."""


def say(message: str) -> None:
    """Reports progress on stderr, because scripts read stdout."""
    print(f"lab: {message}", file=sys.stderr, flush=True)


def run(*command: Word, stdin: str = "") -> str:
    """Returns the command's output. What it printed is shown only if it fails."""
    words = [str(word) for word in command]
    result = subprocess.run(words, input=stdin, capture_output=True, text=True, errors="replace")
    if result.returncode != 0:
        output = "\n".join((result.stdout + result.stderr).splitlines()[-40:])
        raise LabError(f"`{shlex.join(words)}` exited with {result.returncode}:\n{output}")
    return result.stdout


def wait_until(condition: Callable[[], bool], seconds: float, failure: str) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise LabError(f"after {seconds:.0f} s, {failure}")
        time.sleep(0.2)


def own_module(name: str, *arguments: Word) -> list[Word]:
    """The command line that runs one of this package's modules as a program."""
    return ["env", f"PYTHONPATH={LAB}", sys.executable, "-P", "-m", f"strixlab.{name}", *arguments]
