"""Tells nginx what to do with each request: scheduler.py SETTINGS_FOLDER

systemd owns the two sockets, so nginx's questions wait while this program restarts. Requests'
bodies and their answers do not pass through here.
"""

import asyncio
import os
import socket
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

from api import Api
from control import obey
from dispatcher import Dispatcher

from node import Node, tell_systemd_alive

QUESTIONS_SOCKET, ENDINGS_SOCKET = 3, 4
CHECK = "/_strixup/check"
BUSY_TICK, IDLE_TICK, CHORES_TICK = 0.02, 0.25, 1


class Scheduler:
    def __init__(self, node: Node) -> None:
        self.dispatcher = Dispatcher(node)
        self.api = Api(self.dispatcher)

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # nginx deletes a request's body when its client leaves.
        left = (asyncio.IncompleteReadError, ConnectionError, FileNotFoundError)
        with closing(writer), suppress(*left):
            first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").split("\r\n")
            parts = (line.partition(":") for line in lines if line)
            headers = {name.lower(): value.strip() for name, _, value in parts}
            path = first.split(" ")[1]
            if "x-ticket" not in headers:
                reply = obey(self.dispatcher, *path.split("/")[1:])
            elif path == CHECK:
                reply = self.api.check(headers)
            else:
                reply = await self.api.answer(headers, reader)
            writer.write(reply.encoded())

    def note_ending(self, endings: socket.socket) -> None:
        """nginx logs a line for each request that was counted, when it ends."""
        ticket, key, status = endings.recv(1024).decode().split()[-3:]
        self.api.spool.forget(ticket)
        self.dispatcher.end(ticket, key, status)

    async def keep_time(self) -> None:
        next_chores = 0.0
        while True:
            self.dispatcher.advance()
            if time.monotonic() >= next_chores:
                next_chores = time.monotonic() + CHORES_TICK
                self.dispatcher.do_chores()
                tell_systemd_alive()
            await asyncio.sleep(BUSY_TICK if self.dispatcher.waiters else IDLE_TICK)


async def main(settings: Path) -> None:
    scheduler = Scheduler(Node(settings, Path(os.environ["XDG_RUNTIME_DIR"])))
    endings = socket.socket(fileno=ENDINGS_SOCKET)
    asyncio.get_running_loop().add_reader(endings, scheduler.note_ending, endings)
    questions = socket.socket(fileno=QUESTIONS_SOCKET)
    # Unlike start_unix_server, this never deletes the socket's file, which is systemd's.
    await asyncio.start_server(scheduler.serve, sock=questions, backlog=socket.SOMAXCONN)
    await scheduler.keep_time()


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
