"""A client that asks for many streams at once, and does as little as it can with each token."""

import asyncio
import json
import socket
import time
from contextlib import ExitStack
from dataclasses import dataclass

from strixlab.commands import LabError
from strixlab.gateway import MODEL
from strixlab.mockengine import TOKEN

PATIENCE_SECONDS = 300
LAST_CHUNK = b"\r\n0\r\n\r\n"


@dataclass(frozen=True)
class Stream:
    """Seconds since the burst began."""

    first_token: float
    end: float


@dataclass(frozen=True)
class Burst:
    key: str
    streams: int
    prompt_bytes: int
    tokens: int

    def send_to(self, port: int) -> list[Stream]:
        """Connecting is not timed. An answer that lacks a token is an error."""
        with ExitStack() as stack:
            connections = [
                stack.enter_context(socket.create_connection(("127.0.0.1", port)))
                for _ in range(self.streams)
            ]
            for connection in connections:
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                connection.setblocking(False)
            return asyncio.run(self._all(connections, self._request()))

    def _request(self) -> bytes:
        messages = [{"role": "user", "content": "word " * (self.prompt_bytes // 5)}]
        fields = {"model": MODEL, "stream": True, "max_tokens": self.tokens, "messages": messages}
        body = json.dumps(fields)
        return (
            "POST /v1/chat/completions HTTP/1.1\r\nHost: localhost\r\n"
            f"Authorization: Bearer {self.key}\r\nContent-Type: application/json\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}"
        ).encode()

    async def _all(self, connections: list[socket.socket], request: bytes) -> list[Stream]:
        began = time.perf_counter()
        streams = asyncio.gather(*(self._one(each, request, began) for each in connections))
        return await asyncio.wait_for(streams, PATIENCE_SECONDS)

    async def _one(self, connection: socket.socket, request: bytes, began: float) -> Stream:
        loop, answer, first_token = asyncio.get_running_loop(), bytearray(), 0.0
        await loop.sock_sendall(connection, request)
        while not answer.endswith(LAST_CHUNK):
            received = await loop.sock_recv(connection, 2**18)
            answer += received
            if not received or not answer.startswith(b"HTTP/1.1 200"):
                raise LabError(f"a stream has failed: {bytes(answer[:600])!r}")
            if not first_token and TOKEN in received:
                first_token = time.perf_counter() - began
        end = time.perf_counter() - began
        if (count := answer.count(TOKEN)) != self.tokens:
            raise LabError(f"a stream has {count} of {self.tokens} tokens")
        return Stream(first_token, end)
