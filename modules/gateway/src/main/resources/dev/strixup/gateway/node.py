"""What the scheduler reads and writes on the head."""

import json
import os
import socket
import sys
from contextlib import closing, suppress
from dataclasses import asdict
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

from access import Policy
from holds import Hold, Holds
from servers import Limits, Plan, Planned, Server

ANSWER_SECONDS = 8
CONNECTION_FLAGS = "00000000"


class Node:
    """The settings are read again for each request, so that a revoked key is refused at once."""

    def __init__(self, settings: Path, runtime: Path) -> None:
        self.settings, self.runtime = settings, runtime
        self.listings = runtime / "strixup" / "servers"
        self.orders_folder = runtime / "strixup" / "orders"
        self.series_file = runtime / "strixup" / "gateway.prom"
        self.holds_file = runtime / "strixup-scheduler" / "holds.json"
        self.written: dict[Path, str] = {}
        self.ordered = set(self.orders())
        self.unwritable: set[Path] = set()
        self.known: dict[str, tuple[tuple[int, int], Any]] = {}

    def read(self, path: str) -> Any:
        """A file of JSON, which is parsed only when it has been replaced."""
        status = os.stat(path)
        version = (status.st_ino, status.st_ctime_ns)
        if path not in self.known or self.known[path][0] != version:
            self.known[path] = (version, json.loads(Path(path).read_bytes()))
        return self.known[path][1]

    def setting(self, name: str) -> Any:
        return self.read(f"{self.settings}/{name}.json")

    def policy(self) -> Policy:
        keys = {digest: name for name, digest in self.setting("keys").items()}
        given = self.setting("policy")
        return Policy(keys, given["origins"], given["allowNoKey"])

    def limits(self) -> Limits:
        given = self.setting("policy")
        return Limits(given["queue"], given["waitSeconds"], given["drainSeconds"])

    def plan(self) -> Plan:
        given = self.setting("models")
        return Plan({n: Planned(**server) for n, server in given["servers"]}, given["room"])

    def servers(self) -> list[Server]:
        """Each supervisor lists its server in a file, which it deletes when it stops."""
        listed = []
        for file in self.listings.glob("*.json"):
            with suppress(OSError, ValueError, TypeError):
                listed.append(Server(**json.loads(file.read_bytes())))
        return listed

    def orders(self) -> dict[int, str]:
        orders = {}
        for file in self.orders_folder.glob("*"):
            with suppress(FileNotFoundError):
                if file.name.isdigit():
                    orders[int(file.name)] = file.read_text()
        return orders

    def save_orders(self, orders: dict[int, str]) -> None:
        for number, order in orders.items():
            self.write(self.orders_folder / str(number), order)
        for number in self.ordered - orders.keys():
            self.delete(self.orders_folder / str(number))
        self.ordered = set(orders)

    def holds(self) -> Holds:
        try:
            return Holds([Hold(**hold) for hold in json.loads(self.holds_file.read_bytes())])
        except FileNotFoundError:
            return Holds()

    def save_holds(self, holds: Holds) -> None:
        self.write(self.holds_file, json.dumps([asdict(hold) for hold in holds.all]))

    def save_series(self, page: str) -> None:
        self.write(self.series_file, page)

    def write(self, file: Path, text: str) -> None:
        """If the folder is full, the old text stays, and the caller's next call tries again."""
        if self.written.get(file) == text:
            return
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            draft = file.with_suffix(".new")
            draft.write_text(text, "utf-8")
            draft.replace(file)
        except OSError as failure:
            if file not in self.unwritable:
                print(f"Cannot write {file}: {failure.strerror}", file=sys.stderr)
            self.unwritable.add(file)
        else:
            self.unwritable.discard(file)
            self.written[file] = text

    def delete(self, file: Path) -> None:
        file.unlink(missing_ok=True)
        self.written.pop(file, None)


def connections(servers: dict[int, Server]) -> dict[int, int]:
    """nginx opens one for each request. The kernel has each path as its container spelt it."""
    rows = [row.split() for row in Path("/proc/net/unix").read_text("latin-1").splitlines()]
    paths = [row[7] for row in rows if len(row) == 8 and row[3] == CONNECTION_FLAGS]
    endings = {n: "/".join(Path(it.socket).parts[-3:]) for n, it in servers.items() if it.socket}
    return {n: sum(path.endswith(ending) for path in paths) for n, ending in endings.items()}


def get(socket_path: str, path: str) -> tuple[int, str]:
    """The status and the text of a server's answer; 0 if there is none."""
    with suppress(OSError, HTTPException), closing(HTTPConnection("localhost")) as connection:
        connection.sock = socket.socket(socket.AF_UNIX)
        connection.sock.settimeout(ANSWER_SECONDS)
        connection.sock.connect(socket_path)
        connection.request("GET", f"{path}?strixup")
        response = connection.getresponse()
        return response.status, response.read().decode(errors="replace")
    return 0, ""


def answers(socket_path: str) -> bool:
    return get(socket_path, "/health")[0] != 0


def server_metrics(server: Server) -> str:
    """Empty if the server does not give them."""
    status, page = get(server.socket, "/metrics")
    return page.rstrip("\n") + "\n" if status == 200 else ""


def tell_systemd_alive() -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
            systemd.sendto(b"WATCHDOG=1", address.replace("@", "\0", address.startswith("@")))
