"""Keeps strixup's series in a file for node_exporter's textfile collector: series.py FILE"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

SECONDS_APART = 10
RDMA_DEVICES = Path("/sys/class/infiniband")
PHASES = ("waiting", "checking", "loading", "probing", "serving", "backing-off")
PHASES_ON_DEMAND = ("unloading", "unloaded")
HELP = {
    "strixup_serving": "Whether this node has its part in a server that serves.",
    "strixup_server_info": "The engine, and the model that it is to serve.",
    "strixup_server_phase": "1 for the phase that the server is in.",
    "strixup_server_phase_seconds": "How long the server has been in that phase.",
    "strixup_server_failed_starts": "The starts that have failed since the server last served.",
    "strixup_service_up": "Whether the service runs.",
    "strixup_service_restarts_total": "How often systemd has had to restart the service.",
    "strixup_rdma_hw_counter_total": "A counter of an RDMA port, by its driver's name for it.",
}

Sample = tuple[str, dict[str, str], float]


def server_states(runtime: Path) -> dict[str, dict[str, Any]]:
    """What each engine's supervisor says of itself. It deletes that when it stops."""
    states = {}
    for file in sorted(runtime.glob("strixup/*.json")):
        with suppress(OSError, ValueError):
            state = json.loads(file.read_text())
            if "phase" in state:
                states[file.stem] = state
    return states


def of_servers(states: dict[str, dict[str, Any]], now: float) -> Iterator[Sample]:
    yield "strixup_serving", {}, any(state["phase"] == "serving" for state in states.values())
    for name, state in states.items():
        engine = {"engine": name}
        yield "strixup_server_info", engine | {"model": state["model"]}, 1
        for phase in PHASES + (PHASES_ON_DEMAND if state.get("onDemand") else ()):
            yield "strixup_server_phase", engine | {"phase": phase}, phase == state["phase"]
        yield "strixup_server_phase_seconds", engine, now - state["since"]
        yield "strixup_server_failed_starts", engine, state.get("failures", 0)


def show_services(runtime: Path) -> str:
    units = sorted(file.name for file in Path.home().glob(".config/systemd/user/strixup-*.service"))
    if not units:
        return ""
    command = ["systemctl", "--user", "show", "--property=Id,ActiveState,NRestarts", *units]
    variables = os.environ | {"XDG_RUNTIME_DIR": str(runtime)}
    try:
        return subprocess.run(
            command, env=variables, capture_output=True, timeout=5
        ).stdout.decode()
    except subprocess.TimeoutExpired:
        return ""


def of_services(shown: str) -> Iterator[Sample]:
    for block in filter(None, shown.strip().split("\n\n")):
        unit = dict(line.split("=", 1) for line in block.splitlines())
        labels = {"service": unit["Id"].removeprefix("strixup-").removesuffix(".service")}
        yield "strixup_service_up", labels, unit["ActiveState"] == "active"
        yield "strixup_service_restarts_total", labels, int(unit["NRestarts"])


def of_rdma_ports(devices: Path) -> Iterator[Sample]:
    """node_exporter reads only the standard counters, and the E810's driver has none of those."""
    for file in sorted(devices.glob("*/ports/*/hw_counters/*")):
        # The kernel keeps one setting among the counters.
        if file.name != "lifespan":
            device, _, port, _, counter = file.relative_to(devices).parts
            labels = {"device": device, "port": port, "counter": counter}
            with suppress(OSError, ValueError):
                yield "strixup_rdma_hw_counter_total", labels, int(file.read_text())


def quoted(value: str) -> str:
    return '"' + value.replace("\\", r"\\").replace('"', r"\"").replace("\n", r"\n") + '"'


def page(samples: list[Sample]) -> str:
    lines = []
    for name, meaning in HELP.items():
        lines.append(f"# HELP {name} {meaning}")
        lines.append(f"# TYPE {name} {'counter' if name.endswith('_total') else 'gauge'}")
        for _, labels, value in (sample for sample in samples if sample[0] == name):
            pairs = ",".join(f"{key}={quoted(text)}" for key, text in labels.items())
            lines.append(f"{name}{{{pairs}}} {int(value)}" if pairs else f"{name} {int(value)}")
    return "\n".join(lines) + "\n"


def pages_of_services(runtime: Path) -> str:
    """A service with series of its own keeps them in a file, which it deletes when it stops."""
    text = ""
    for file in sorted(runtime.glob("strixup/*.prom")):
        with suppress(OSError):
            text += file.read_text("utf-8")
    return text


def main(file: Path) -> None:
    runtime = Path(f"/run/user/{os.getuid()}")
    draft = file.with_suffix(".new")
    while True:
        servers = of_servers(server_states(runtime), time.monotonic())
        services = of_services(show_services(runtime))
        own = page([*servers, *services, *of_rdma_ports(RDMA_DEVICES)])
        draft.write_text(own + pages_of_services(runtime), "utf-8")
        draft.replace(file)
        time.sleep(SECONDS_APART)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
