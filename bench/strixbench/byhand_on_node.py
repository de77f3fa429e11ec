"""Runs on a node: start MODEL REPLACED, or remove MODEL. It uses the services' own commands."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

LONGEST_START = 900


def service(model: str) -> Any:
    """The settings of the service that serves the model."""
    for file in Path(".local/share/strixup").glob("*/service.json"):
        config = json.loads(file.read_text())
        if model == (config.get("servedName") or config.get("model")):
            return config
    sys.exit(f"no service here serves {model}")


def remove(model: str) -> None:
    subprocess.run(service(model)["remove"], stdout=subprocess.DEVNULL, check=True)


def start(model: str, replaced: str) -> None:
    config = service(model)
    socket = Path(os.environ["XDG_RUNTIME_DIR"], "strixup/sockets", config["socket"])
    socket.unlink(missing_ok=True)
    began = time.monotonic()
    if replaced:
        remove(replaced)
    subprocess.run(["systemd-run", "--user", "-q", *config["stages"]["server"]], check=True)
    body = json.dumps({"model": model, "prompt": "Once", "max_tokens": 1})
    ask = ["curl", "-fs", "--unix-socket", str(socket), "--json", body, "localhost/v1/completions"]
    while config["rank"] == 0 and subprocess.run(ask, stdout=subprocess.DEVNULL).returncode:
        if time.monotonic() - began > LONGEST_START:
            sys.exit(f"{model} does not answer")
        time.sleep(0.05)
    print(time.monotonic() - began)


if __name__ == "__main__":
    start(*sys.argv[2:]) if sys.argv[1] == "start" else remove(sys.argv[2])
