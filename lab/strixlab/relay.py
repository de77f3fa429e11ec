"""Carries SSH from a loopback port of the host to one node, and breaks it on request.

The listening socket is made in the host's network namespace and inherited by a process in the
switch's. It is the only thing that crosses between the two, and it leads inwards only.
"""

import asyncio
import signal
import socket
import sys
from contextlib import suppress

from strixlab.commands import own_module
from strixlab.instance import Node
from strixlab.network import in_switch
from strixlab.processes import Group

FAULTS = {"drop": signal.SIGUSR1, "freeze": signal.SIGSTOP, "thaw": signal.SIGCONT}


def start(node: Node) -> int:
    """Returns the loopback port."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = in_switch(node.lab, *own_module("relay", listener.fileno(), node.address))
        _group(node).start(command, node.lab.log("relay"), [listener.fileno()])
        return int(listener.getsockname()[1])


def inject(node: Node, fault: str) -> None:
    _group(node).signal(FAULTS[fault])


def _group(node: Node) -> Group:
    return Group.of(node.lab, f"relay{node.number}")


async def _copy(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while data := await source.read(1 << 16):
            sink.write(data)
            await sink.drain()
    sink.close()


async def _serve(listener: socket.socket, address: str) -> None:
    clients: set[asyncio.StreamWriter] = set()

    async def carry(from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        clients.add(to_client)
        with suppress(OSError):
            from_node, to_node = await asyncio.wait_for(asyncio.open_connection(address, 22), 3)
            await asyncio.gather(_copy(from_client, to_node), _copy(from_node, to_client))
        to_client.close()
        clients.discard(to_client)

    def drop() -> None:
        for client in clients:
            client.transport.abort()

    asyncio.get_running_loop().add_signal_handler(FAULTS["drop"], drop)
    server = await asyncio.start_server(carry, sock=listener)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(_serve(socket.socket(fileno=int(sys.argv[1])), sys.argv[2]))
