"""A model server that answers at once: python -m strixlab.mockengine SOCKET PORT"""

import json
import re
import socket
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any

# Each token is this one byte, which is nowhere else in an answer.
TOKEN = b"~"
METRICS = b"# TYPE engine_tokens_total counter\nengine_tokens_total 7"


def _chunk(data: bytes) -> bytes:
    return b"%x\r\n%s\r\n" % (len(data), data)


def _event(delta: dict[str, str], finish: str | None = None, **more: object) -> bytes:
    choices = [{"index": 0, "delta": delta, "finish_reason": finish}]
    fields = {"id": "1", "object": "chat.completion.chunk", "created": 1, "model": "mock"}
    return _chunk(f"data: {json.dumps(fields | {'choices': choices} | more)}\n\n".encode())


@dataclass(frozen=True)
class Received:
    method: str
    path: str
    headers: Message
    body: bytes


class Engine(ThreadingTCPServer):
    """Streams `max_tokens` tokens if the body has that field, and otherwise answers `{}`."""

    daemon_threads = True
    request_queue_size = 1024

    def __init__(self, address: Path | int, *, recording: bool = True) -> None:
        """The address is a Unix socket, or a port on loopback."""
        self.address_family = socket.AF_UNIX if isinstance(address, Path) else socket.AF_INET
        where: Any = str(address) if isinstance(address, Path) else ("127.0.0.1", address)
        super().__init__(where, _Handler)
        self.recording = recording
        self.metrics = METRICS
        self.received: list[Received] = []
        self.connections: set[socket.socket] = set()
        # While this is clear, each stream pauses after its first token.
        self.flowing = threading.Event()
        self.flowing.set()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def crash(self) -> None:
        self.shutdown()
        self.server_close()
        for connection in list(self.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self.flowing.set()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: Engine

    def handle(self) -> None:
        if self.server.address_family == socket.AF_INET:
            self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self.server.connections.add(self.connection)
        with suppress(ConnectionError):
            super().handle()
        self.server.connections.discard(self.connection)

    def answer(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.server.recording:
            self.server.received.append(Received(self.command, self.path, self.headers, body))
        if self.headers.get("Upgrade") and self.headers.get("Connection") == "upgrade":
            self.begin(101, {"Upgrade": self.headers["Upgrade"], "Connection": "upgrade"})
            self.close_connection = True
            for line in self.rfile:
                self.wfile.write(line)
        elif wanted := re.search(rb'"max_tokens": ?(\d+)', body):
            self.stream(int(wanted[1]))
        else:
            page = self.server.metrics if self.path.startswith("/metrics") else b"{}"
            self.begin(200, {"Content-Length": str(len(page))})
            self.wfile.write(page)

    do_GET = do_POST = do_DELETE = do_OPTIONS = answer

    def begin(self, status: int, headers: dict[str, str]) -> None:
        self.send_response_only(status)
        # The real engines allow every web page.
        for name, value in (headers | {"Access-Control-Allow-Origin": "*"}).items():
            self.send_header(name, value)
        self.end_headers()

    def stream(self, tokens: int) -> None:
        self.begin(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        token = _event({"content": TOKEN.decode()})
        self.wfile.write(token)
        self.server.flowing.wait()
        for _ in range(tokens - 1):
            self.wfile.write(token)
        # Without these counts, LiteLLM would spend its time on tokenizing the prompt.
        usage = {"prompt_tokens": 1, "completion_tokens": tokens, "total_tokens": tokens + 1}
        self.wfile.write(
            _event({}, "stop", usage=usage) + _chunk(b"data: [DONE]\n\n") + _chunk(b"")
        )


if __name__ == "__main__":
    Engine(Path(sys.argv[1]), recording=False)
    Engine(int(sys.argv[2]), recording=False)
    threading.Event().wait()
