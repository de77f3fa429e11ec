"""A client of the server on this node."""

import json
import os
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException, HTTPResponse
from pathlib import Path

# Tells these requests from the users' in the access log.
MARK = "?strixup"
NO_ANSWER = (OSError, HTTPException, ValueError)


class Refused(Exception):
    """The server runs, and will never answer this request."""


class Erred(HTTPException):
    """The server failed at this request. It may be about to end."""


class UnixConnection(HTTPConnection):
    def __init__(self, path: str, timeout: float) -> None:
        super().__init__("localhost", timeout=timeout)
        self.path = path

    def connect(self) -> None:
        self.sock = socket.socket(socket.AF_UNIX)
        self.sock.settimeout(self.timeout)
        self.sock.connect(self.path)


def runtime_folder() -> Path:
    return Path(os.environ.get("XDG_RUNTIME_DIR", f"/run/user/{os.getuid()}"), "strixup")


@dataclass(frozen=True)
class Endpoint:
    """The name is that of the server's socket."""

    name: str

    def socket(self) -> Path:
        """container.sh shares this folder."""
        return runtime_folder() / "sockets" / self.name

    @contextmanager
    def request(self, path: str, body: object, timeout: float) -> Iterator[HTTPResponse]:
        headers = {"Content-Type": "application/json"}
        with closing(UnixConnection(str(self.socket()), timeout)) as connection:
            if body is None:
                connection.request("GET", path, headers=headers)
            else:
                connection.request("POST", path, json.dumps(body), headers)
            response = connection.getresponse()
            if response.status != 200:
                answer = (
                    f"{response.status} for {path}: {response.read(500).decode(errors='replace')}"
                )
                if response.status == 500:
                    raise Erred(answer)
                lasting = response.status < 500 and response.status != 429
                raise Refused(answer) if lasting else HTTPException(answer)
            yield response
