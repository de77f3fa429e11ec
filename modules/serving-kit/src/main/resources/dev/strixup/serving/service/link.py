"""The connection between two supervisors: lines of JSON, at least one a second each way."""

import json
import select
import socket
import time
from typing import Any

SILENCE_SECONDS = 30
LONGEST_MESSAGE = 1 << 20

Message = dict[str, Any]


class Lost(Exception):
    """The other supervisor stopped, or its node or the cable is gone."""


class Link:
    def __init__(self, connection: socket.socket, name: str) -> None:
        connection.settimeout(SILENCE_SECONDS)
        self.connection, self.name = connection, name
        self.heard = time.monotonic()
        self.unread = b""
        self.latest: Message = {}

    def send(self, message: Message) -> None:
        try:
            self.connection.sendall(json.dumps(message).encode() + b"\n")
        except OSError as error:
            raise Lost(f"{self.name} has left") from error

    def listen(self, patience: float = 0) -> Message:
        """The latest message, new or not. Each one tells the sender's whole state."""
        try:
            if select.select([self.connection], [], [], patience)[0]:
                received = self.connection.recv(LONGEST_MESSAGE)
                if not received or len(self.unread) > LONGEST_MESSAGE:
                    raise Lost(f"{self.name} has left")
                self.heard = time.monotonic()
                *lines, self.unread = (self.unread + received).split(b"\n")
                if lines:
                    self.latest = dict(json.loads(lines[-1]))
        except (OSError, ValueError, TypeError) as error:
            raise Lost(f"{self.name} has left") from error
        if time.monotonic() - self.heard > SILENCE_SECONDS:
            raise Lost(f"{self.name} has gone silent")
        return self.latest

    def close(self) -> None:
        self.connection.close()
