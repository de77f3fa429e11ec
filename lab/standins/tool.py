"""How every stand-in ends in failure."""

import shlex
import sys
from typing import NoReturn


def fail(message: str, status: int = 1) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(status)


def not_modelled(tool: str, arguments: list[str]) -> NoReturn:
    fail(f"the lab's stand-in does not model `{shlex.join([tool, *arguments])}`", 64)
