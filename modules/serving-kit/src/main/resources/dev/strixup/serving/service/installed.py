"""Runs a program against the server of the service in this folder, whichever release installed it.

installed.py PROGRAM ARGUMENTS... < REQUEST

PROGRAM is source text. Its main(endpoint, config, request, *arguments) gives what to print as JSON.
"""

import json
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from endpoint import Endpoint


def endpoint(config: dict[str, Any]) -> Endpoint:
    if "socket" in config:
        return Endpoint(config["socket"])
    # The server of strixup 0.1.0 has a port and a key, and so has its Endpoint.
    key = Path("key/key").read_text().strip() if config["keyed"] else ""
    return Endpoint(*[config["apiHost"], config["apiPort"], key])


def main(source: str, *arguments: str) -> None:
    config = json.loads(Path("service.json").read_text())
    program = sys.modules["program"] = ModuleType("program")
    exec(source, vars(program))
    print(json.dumps(program.main(endpoint(config), config, json.load(sys.stdin), *arguments)))


if __name__ == "__main__":
    main(*sys.argv[1:])
