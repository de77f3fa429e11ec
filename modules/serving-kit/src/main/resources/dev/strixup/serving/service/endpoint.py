"""A client of the server on this node."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException, HTTPResponse

# Tells these requests from the users' in the access log.
MARK = "?strixup"
NO_ANSWER = (OSError, HTTPException, ValueError)


class Refused(Exception):
    """The server runs, and will never answer this request."""


class Erred(HTTPException):
    """The server failed at this request. It may be about to end."""


@dataclass(frozen=True)
class Endpoint:
    host: str
    port: int
    key: str

    @contextmanager
    def request(self, path: str, body: object, timeout: float) -> Iterator[HTTPResponse]:
        headers = {"Content-Type": "application/json"}
        if self.key:
            headers["Authorization"] = f"Bearer {self.key}"
        with closing(HTTPConnection(self.host, self.port, timeout=timeout)) as connection:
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
