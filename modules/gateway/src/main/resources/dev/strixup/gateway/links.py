"""Makes the servers on other nodes look local to the gateway: links.py SETTINGS_FOLDER

There is one SSH connection to each node that is the head of a server. It forwards the servers'
sockets, brings their listings here, and takes the scheduler's orders there. It is a service of its
own, so that the scheduler's end cuts no stream.
"""

import json
import os
import shlex
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from select import select
from typing import Any

from node import Node, answers

RUNTIME = Path(os.environ["XDG_RUNTIME_DIR"])
SOCKETS = RUNTIME / "strixup" / "links"
TICK, RETRY_SECONDS, SILENCE_SECONDS = 0.03, 1, 5
# ssh lets no more connections wait for it.
MOST_REQUESTS = 120
OPTIONS = [
    *("-T", "-oBatchMode=yes", "-oConnectTimeout=5", "-oStreamLocalBindUnlink=yes"),
    *("-oServerAliveInterval=3", "-oServerAliveCountMax=5"),
]


@dataclass(frozen=True)
class Listed:
    """A server as its own node lists it, and as it is listed here."""

    theirs: dict[str, Any]
    ours: dict[str, Any]


class Link(threading.Thread):
    def __init__(self, node: Node, ssh: list[str], address: str) -> None:
        super().__init__(daemon=True)
        self.node, self.address = node, address
        self.ssh = [*ssh, f"-oControlPath={SOCKETS}/{address}"]
        self.listed: dict[int, Listed] = {}
        # The other node's sockets that this connection forwards, and those that have answered.
        self.forwarded: set[str] = set()
        self.proven: set[str] = set()

    def is_needed(self) -> bool:
        return bool(self.listed) or self.address in self.node.setting("models")["heads"]

    def run(self) -> None:
        agent = ["/usr/bin/python3", "-Ic", Path(__file__).with_name("agent.py").read_text()]
        command = [*self.ssh, *OPTIONS, "-M", self.address, shlex.join(agent)]
        while self.is_needed():
            (SOCKETS / self.address).unlink(missing_ok=True)
            self.forwarded, self.proven = set(), set()
            pipe = subprocess.PIPE
            with subprocess.Popen(command, stdin=pipe, stdout=pipe, bufsize=0) as process:
                try:
                    with suppress(BrokenPipeError):
                        self.exchange(process)
                finally:
                    process.kill()
                    self.mirror([])
            time.sleep(RETRY_SECONDS)

    def exchange(self, process: subprocess.Popen[bytes]) -> None:
        """Until the connection ends, or the node is no longer needed."""
        assert process.stdin and process.stdout
        sent, unread, heard = None, b"", time.monotonic()
        while self.is_needed():
            if (orders := self.node.orders()) != sent:
                process.stdin.write(json.dumps(sent := orders).encode() + b"\n")
            if select([process.stdout], [], [], TICK)[0]:
                if not (received := process.stdout.read(1 << 16)):
                    return
                *lines, unread = (unread + received).split(b"\n")
                # A login's start-up files may print lines of their own.
                for line in filter(lambda line: line.startswith(b"listings "), lines):
                    self.mirror(json.loads(line.removeprefix(b"listings ")))
                    heard = time.monotonic()
            elif time.monotonic() - heard > SILENCE_SECONDS:
                self.mirror([])

    def mirror(self, listings: list[dict[str, Any]]) -> None:
        for number in self.listed.keys() - {listing["number"] for listing in listings}:
            self.node.delete(self.file(number))
            del self.listed[number]
        for theirs in listings:
            number = theirs["number"]
            self.listed[number] = Listed(theirs, self.translated(theirs, self.listed.get(number)))
            self.node.write(self.file(number), json.dumps(self.listed[number].ours))

    def translated(self, theirs: dict[str, Any], old: Listed | None) -> dict[str, Any]:
        socket = SOCKETS / Path(theirs["socket"]).name
        # The other node's clock means nothing here.
        same = old and old.theirs["since"] == theirs["since"]
        ours = theirs | {
            "socket": str(socket),
            "capacity": min(theirs["capacity"] or MOST_REQUESTS, MOST_REQUESTS),
            "since": old.ours["since"] if old and same else time.monotonic(),
        }
        self.forward(theirs["socket"], socket)
        if theirs["state"] == "open" and theirs["socket"] not in self.proven:
            if answers(str(socket)):
                self.proven.add(theirs["socket"])
            else:
                failure = f"sshd on {theirs['node']} forwards no socket"
                ours |= {"state": "failed", "failure": failure}
        return ours

    def forward(self, remote: str, local: Path) -> None:
        command = [*self.ssh, "-Oforward", "-L", f"{local}:{remote}", self.address]
        if remote not in self.forwarded and subprocess.run(command).returncode == 0:
            self.forwarded.add(remote)

    def file(self, number: int) -> Path:
        return self.node.listings / f"linked-{self.address}-{number}.json"


def main(settings: Path) -> None:
    node, links = Node(settings, RUNTIME), dict[str, Link]()
    for folder in (SOCKETS, node.listings):
        folder.mkdir(parents=True, exist_ok=True)
    while True:
        given = node.setting("models")
        for address in given["heads"]:
            if address not in links or not links[address].is_alive():
                links[address] = Link(node, ["ssh", "-F", given["sshConfig"]], address)
                links[address].start()
        time.sleep(RETRY_SECONDS / 4)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
