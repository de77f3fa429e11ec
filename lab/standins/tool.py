"""What every stand-in shares: the program that starts it, and how it fails."""

import shlex
import sys
from typing import NoReturn

STAND_IN = "/usr/lib/lab/stand-in"


def fail(message: str, status: int = 1) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(status)


def not_modelled(tool: str, arguments: list[str]) -> NoReturn:
    fail(f"the lab's stand-in does not model `{shlex.join([tool, *arguments])}`", 64)
