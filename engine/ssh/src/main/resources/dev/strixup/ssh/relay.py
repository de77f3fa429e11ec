"""The node's end of Relay.java: carries TCP connections over this program's input and output.

A frame is a kind, a connection's number and a length, followed by that many bytes. Each side sends
only as much data as the other has granted, so a stalled connection delays no other.
"""

import queue
import socket
import struct
import sys
import threading
from contextlib import suppress

READY, OPEN, DATA, GRANT, END, CLOSE = range(6)
HEADER = struct.Struct("!BII")
COUNT = struct.Struct("!I")
CHUNK = 16 << 10
CONNECT_SECONDS = 10

output = threading.Lock()


def send(kind: int, number: int, payload: bytes = b"") -> None:
    with output:
        sys.stdout.buffer.write(HEADER.pack(kind, number, len(payload)) + payload)
        sys.stdout.buffer.flush()


def connect(host: str, port: int) -> socket.socket:
    """A host that is a path names a Unix socket."""
    if host.startswith("/"):
        local = socket.socket(socket.AF_UNIX)
        local.connect(host)
        return local
    tcp = socket.create_connection((host, port), CONNECT_SECONDS)
    tcp.settimeout(None)
    tcp.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return tcp


class Link:
    """One connection to a port. The controller ends each with CLOSE, whichever side ended first."""

    def __init__(self, number: int, address: str) -> None:
        self.number = number
        self.pending: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self.changed = threading.Condition()
        self.granted = 0
        self.closed = False
        self.server: socket.socket | None = None
        threading.Thread(target=self.run, args=(address,), daemon=True).start()

    def receive(self, kind: int, payload: bytes) -> None:
        if kind in (DATA, END, CLOSE):
            self.pending.put(payload)
        with self.changed:
            if kind == GRANT:
                self.granted += COUNT.unpack(payload)[0]
            elif kind == CLOSE:
                self.closed = True
                if self.server:
                    with suppress(OSError):
                        self.server.shutdown(socket.SHUT_RDWR)
            self.changed.notify()

    def run(self, address: str) -> None:
        host, _, port = address.rpartition(":")
        with suppress(OSError), connect(host, int(port)) as tcp:
            with self.changed:
                self.server = tcp
            send(OPEN, self.number)
            threading.Thread(target=self.upload, args=(tcp,), daemon=True).start()
            self.download(tcp)
        send(CLOSE, self.number)

    def upload(self, tcp: socket.socket) -> None:
        with suppress(OSError):
            while data := self.pending.get():
                tcp.sendall(data)
                send(GRANT, self.number, COUNT.pack(len(data)))
            tcp.shutdown(socket.SHUT_WR)

    def download(self, tcp: socket.socket) -> None:
        while True:
            with self.changed:
                self.changed.wait_for(lambda: self.granted or self.closed)
                most = 0 if self.closed else min(self.granted, CHUNK)
            if not most or not (data := tcp.recv(most)):
                return
            with self.changed:
                self.granted -= len(data)
            send(DATA, self.number, data)


def main() -> None:
    links: dict[int, Link] = {}
    send(READY, 0)
    while len(header := sys.stdin.buffer.read(HEADER.size)) == HEADER.size:
        kind, number, length = HEADER.unpack(header)
        payload = sys.stdin.buffer.read(length)
        if kind == OPEN:
            links[number] = Link(number, payload.decode())
        elif number in links:
            (links.pop(number) if kind == CLOSE else links[number]).receive(kind, payload)


if __name__ == "__main__":
    main()
