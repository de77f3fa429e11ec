"""What the scheduler reads and writes on the head."""

import json
import os
import socket
from contextlib import closing, suppress
from dataclasses import asdict
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from access import Policy
from traffic import Holds, Limits, Server

METRICS_SECONDS = 8
CONNECTION_FLAGS = "00000000"


class Node:
    def __init__(self, settings: Path, runtime: Path) -> None:
        self.settings_file = settings / "policy.json"
        self.keys_file = settings / "keys.json"
        self.servers = runtime / "strixup" / "servers"
        self.series_file = runtime / "strixup" / "gateway.prom"
        self.holds_file = runtime / "strixup-scheduler" / "holds.json"
        self.written: dict[Path, str] = {}

    def settings(self) -> tuple[Policy, Limits]:
        """Read for each request, so that a revoked key is refused at once."""
        given = json.loads(self.settings_file.read_bytes())
        keys = {digest: name for name, digest in json.loads(self.keys_file.read_bytes()).items()}
        limits = Limits(given["queue"], given["waitSeconds"], given["drainSeconds"])
        return Policy(keys, given["origins"], given["allowNoKey"]), limits

    def server(self) -> Server:
        """Each supervisor lists its server in a file, which it deletes when it stops."""
        listed = [Server()]
        for file in self.servers.glob("*.json"):
            with suppress(OSError, ValueError, TypeError):
                listed.append(Server(**json.loads(file.read_bytes())))
        return max(listed, key=lambda server: (server.state == "open", server.since))

    def holds(self) -> Holds:
        try:
            return Holds(**json.loads(self.holds_file.read_bytes()))
        except FileNotFoundError:
            return Holds()

    def save_holds(self, holds: Holds) -> None:
        self.write(self.holds_file, json.dumps(asdict(holds)))

    def save_series(self, page: str) -> None:
        self.write(self.series_file, page)

    def write(self, file: Path, text: str) -> None:
        if self.written.get(file) != text:
            file.parent.mkdir(exist_ok=True)
            draft = file.with_suffix(".new")
            draft.write_text(text, "utf-8")
            draft.replace(file)
            self.written[file] = text


def connections(server: Server) -> int:
    """nginx opens one for each request. The kernel has the path as the container spelt it."""
    ending = "/".join(Path(server.socket).parts[-3:])
    rows = [row.split() for row in Path("/proc/net/unix").read_text("latin-1").splitlines()]
    return sum(
        len(row) == 8 and row[3] == CONNECTION_FLAGS and row[7].endswith(ending)
        for row in rows
        if ending
    )


def server_metrics(server: Server) -> str:
    """Empty if the server does not give them."""
    with (
        suppress(OSError, HTTPException),
        closing(HTTPConnection("localhost")) as connection,
    ):
        connection.sock = socket.socket(socket.AF_UNIX)
        connection.sock.settimeout(METRICS_SECONDS)
        connection.sock.connect(server.socket)
        connection.request("GET", "/metrics?strixup")
        response = connection.getresponse()
        if response.status == 200:
            return response.read().decode().rstrip("\n") + "\n"
    return ""


def tell_systemd_alive() -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
            systemd.sendto(b"WATCHDOG=1", address.replace("@", "\0", address.startswith("@")))
