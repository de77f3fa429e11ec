"""Carries SSH from a loopback port of the host to one node, and breaks or delays it on request.

The listening socket is made in the host's network namespace and inherited by a process in the
switch's. It is the only thing that crosses between the two, and it leads inwards only.
"""

import asyncio
import signal
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from strixlab.commands import own_module, wait_until
from strixlab.instance import Node
from strixlab.network import in_switch
from strixlab.processes import Group

FAULTS = {"drop": signal.SIGUSR1, "freeze": signal.SIGSTOP, "thaw": signal.SIGCONT}
CHUNKS_IN_FLIGHT = 256


def start(node: Node) -> int:
    """Returns the loopback port."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        relay = own_module("relay", listener.fileno(), node.address, _order(node))
        _group(node).start(in_switch(node.lab, *relay), node.lab.log("relay"), [listener.fileno()])
        return int(listener.getsockname()[1])


def inject(node: Node, fault: str) -> None:
    _group(node).signal(FAULTS[fault])


def delay(node: Node, round_trip_millis: int) -> None:
    """Holds for open connections too, until the next call."""
    _order(node).write_text(str(round_trip_millis))
    _group(node).signal(signal.SIGUSR2)
    wait_until(lambda: not _order(node).exists(), 30, f"the link to {node.name} is still frozen")


def _order(node: Node) -> Path:
    """The file that hands the relay a new delay. The relay deletes it to confirm."""
    return node.folder / "delay"


def _group(node: Node) -> Group:
    return Group.of(node.lab, f"relay{node.number}")


async def _copy(
    source: asyncio.StreamReader, sink: asyncio.StreamWriter, latency: Callable[[], float]
) -> None:
    """A delay line: reading goes on while earlier chunks wait, so throughput does not suffer."""
    line: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue(CHUNKS_IN_FLIGHT)

    async def receive() -> None:
        with suppress(OSError):
            while data := await source.read(1 << 16):
                await line.put((time.monotonic() + latency(), data))
        await line.put((time.monotonic() + latency(), b""))

    receiving = asyncio.create_task(receive())
    with suppress(OSError):
        while True:
            due, data = await line.get()
            if due > time.monotonic():
                await asyncio.sleep(due - time.monotonic())
            if not data:
                break
            sink.write(data)
            await sink.drain()
    receiving.cancel()
    sink.close()


async def _serve(listener: socket.socket, address: str, order: Path) -> None:
    clients: set[asyncio.StreamWriter] = set()
    round_trip = 0.0

    def latency() -> float:
        return round_trip / 2

    async def carry(from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        clients.add(to_client)
        await asyncio.sleep(round_trip)  # TCP's handshake
        with suppress(OSError):
            from_node, to_node = await asyncio.wait_for(asyncio.open_connection(address, 22), 3)
            await asyncio.gather(
                _copy(from_client, to_node, latency), _copy(from_node, to_client, latency)
            )
        to_client.close()
        clients.discard(to_client)

    def drop() -> None:
        for client in clients:
            client.transport.abort()

    def take_order() -> None:
        nonlocal round_trip
        round_trip = int(order.read_text()) / 1000
        order.unlink()

    asyncio.get_running_loop().add_signal_handler(FAULTS["drop"], drop)
    asyncio.get_running_loop().add_signal_handler(signal.SIGUSR2, take_order)
    server = await asyncio.start_server(carry, sock=listener)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(_serve(socket.socket(fileno=int(sys.argv[1])), sys.argv[2], Path(sys.argv[3])))
