"""Notes when each node's SSH is back, from outside strixup, and how long strixup then takes."""

import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from strixlab import network
from strixlab.commands import LabError
from strixlab.instance import Instance, Node

POLL_SECONDS = 0.05


@contextmanager
def watched(lab: Instance) -> Iterator[dict[str, float]]:
    """Afterwards the dictionary has, by node, the time at which sshd first greeted again."""
    returns: dict[str, float] = {}
    watchers = {node.name: _start_watcher(node) for node in lab.nodes()}
    try:
        yield returns
    finally:
        for name, watcher in watchers.items():
            watcher.kill()
            if noted := watcher.communicate()[0].strip():
                returns[name] = float(noted)


def gaps(timeline: Sequence[Mapping[str, Any]], returns: Mapping[str, float]) -> list[float]:
    """For each reboot, the seconds from the node's return to the first call after it."""
    ends = {c["node"]: c["startedAt"] + c["millis"] for c in timeline if c["verb"] == "REBOOT"}
    if not ends or ends.keys() != returns.keys():
        raise LabError(f"strixup rebooted {sorted(ends)}, but {sorted(returns)} came back")
    return [
        min(call["startedAt"] for call in timeline if call["startedAt"] >= end) / 1000
        - returns[node]
        for node, end in ends.items()
    ]


def _start_watcher(node: Node) -> subprocess.Popen[bytes]:
    watch = [sys.executable, "-P", "-m", __name__, node.lab.name, str(node.number)]
    command = [str(word) for word in network.in_switch(node.lab, *watch)]
    watcher = subprocess.Popen(command, stdout=subprocess.PIPE, bufsize=0)
    assert watcher.stdout
    watcher.stdout.readline()
    return watcher


def _watch(node: Node) -> None:
    """Each boot has a new cable. Waiting for that spares the old sshd a fork at every poll."""

    def cable() -> int | None:
        with suppress(OSError):
            return socket.if_nametoindex(network.LINKS[0].port(node))
        return None

    def greets() -> bool:
        with suppress(OSError), socket.create_connection((node.address, 22), POLL_SECONDS) as sshd:
            sshd.settimeout(10)
            return sshd.recv(4) == b"SSH-"
        return False

    old = cable()
    print(flush=True)
    while cable() in (old, None) or not greets():
        time.sleep(POLL_SECONDS)
    print(time.time(), flush=True)


if __name__ == "__main__":
    _watch(Instance(sys.argv[1]).node(int(sys.argv[2])))
