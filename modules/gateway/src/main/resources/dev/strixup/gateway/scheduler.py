"""Tells nginx what to do with each request: scheduler.py SETTINGS_FOLDER

systemd owns the two sockets, so nginx's questions wait while this program restarts. No request's
body and no answer passes through here.
"""

import asyncio
import json
import os
import re
import socket
import sys
import time
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, field
from http import HTTPStatus
from pathlib import Path
from typing import Any

from access import Caller, Denied, Request
from tally import Tally
from traffic import Traffic, Verdict

from node import Node, connections, server_metrics, tell_systemd_alive

QUESTIONS_SOCKET, ENDINGS_SOCKET = 3, 4
CHECK = "/_strixup/check"
ONE_MODELS_ROUTES = re.compile(r"^/upstream/[^/?]+/")
BUSY_TICK, IDLE_TICK = 0.05, 1
REFUSALS = {
    Verdict.QUEUE_FULL: (429, "Too many requests are waiting for the model."),
    Verdict.WAITED_TOO_LONG: (503, "The model has not become available in time."),
    Verdict.SERVER_DOWN: (503, "The model's server is not running. `strixup status` says why."),
}
SERVER_AWAY = Denied(503, "server_away", "The model's server is not ready for requests.")


@dataclass(frozen=True)
class Reply:
    status: int
    headers: dict[str, str] = field(default_factory=dict)
    body: str = ""
    content_type: str = "application/json"

    def encoded(self) -> bytes:
        body = self.body.encode()
        headers = self.headers | {"Content-Length": str(len(body))}
        if body:
            headers["Content-Type"] = self.content_type
        status_line = f"HTTP/1.0 {self.status} {HTTPStatus(self.status).phrase}"
        lines = [status_line, *(f"{name}: {text}" for name, text in headers.items())]
        return "\r\n".join([*lines, "", ""]).encode("latin-1", "replace") + body


def error(denial: Denied) -> str:
    """In OpenAI's format."""
    kind = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
    fields = {"message": str(denial), "type": kind.get(denial.status, "server_error")}
    return json.dumps({"error": fields | {"param": None, "code": denial.code}})


class Scheduler:
    def __init__(self, node: Node) -> None:
        self.node, self.tally = node, Tally()
        self.traffic = Traffic(node.settings()[1], node.holds())
        self.verdicts: dict[str, asyncio.Future[Verdict]] = {}
        self.model = ""

    def advance(self) -> None:
        """Looks at the server, and answers the requests that need wait no longer."""
        self.traffic.server = self.node.server()
        self.model = self.traffic.server.model or self.model
        for ticket, verdict in self.traffic.decide(time.monotonic()).items():
            self.verdicts.pop(ticket).set_result(verdict)

    async def keep_time(self) -> None:
        next_chores = 0.0
        while True:
            self.advance()
            if time.monotonic() >= next_chores:
                next_chores = time.monotonic() + IDLE_TICK
                self.node.save_holds(self.traffic.holds)
                self.node.save_series(self.series())
                tell_systemd_alive()
            await asyncio.sleep(BUSY_TICK if self.traffic.waiting else IDLE_TICK / 4)

    def series(self) -> str:
        if self.traffic.running:
            self.traffic.in_flight(connections(self.traffic.server), time.monotonic())
        return self.tally.page(self.model, self.gauges())

    def gauges(self) -> dict[str, int]:
        return {
            "requests_running": len(self.traffic.running),
            "requests_waiting": len(self.traffic.waiting),
            "open": int(self.traffic.is_open()),
        }

    def note_ending(self, endings: socket.socket) -> None:
        """nginx logs a line for each request that was counted, when it ends."""
        ticket, key, status = endings.recv(1024).decode().split()[-3:]
        self.traffic.leave(ticket)
        self.tally.requests[key, self.model, status] += 1
        if self.traffic.waiting:
            self.advance()

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(asyncio.IncompleteReadError, ConnectionError):
            first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").split("\r\n")
            parts = (line.partition(":") for line in lines if line)
            headers = {name.lower(): value.strip() for name, _, value in parts}
            path = first.split(" ")[1]
            if "x-ticket" not in headers:
                reply = self.obey(*path.split("/")[1:])
            else:
                uri = ONE_MODELS_ROUTES.sub("/", headers["x-uri"])
                request = Request(headers["x-method"], uri, headers)
                reply = self.check(request) if path == CHECK else await self.route(request, reader)
            writer.write(reply.encoded())

    def identify(self, request: Request) -> Caller:
        policy, self.traffic.limits = self.node.settings()
        return policy.admit(request)

    def check(self, request: Request) -> Reply:
        """nginx asks this before it reads the request's body."""
        try:
            caller = self.identify(request)
        except Denied as denial:
            self.tally.refused[denial.code] += 1
            return Reply(denial.status, {"X-Refusal": error(denial), "X-Origin": denial.origin})
        counted = "" if request.path() == "/metrics" else caller.key
        return Reply(204, {"X-Key": counted, "X-Origin": caller.origin})

    async def route(self, request: Request, client: asyncio.StreamReader) -> Reply:
        if request.is_preflight():
            asked = request.header("access-control-request-headers")
            allowed = {"Methods": "GET, POST, PUT, PATCH, DELETE", "Headers": asked}
            return Reply(204, {f"Access-Control-Allow-{what}": it for what, it in allowed.items()})
        self.advance()
        if request.path() == "/metrics":
            own = await asyncio.to_thread(server_metrics, self.traffic.server)
            return Reply(200, {}, own + self.series(), "text/plain; version=0.0.4; charset=utf-8")
        if request.is_public():
            # These need no key, so they must not be able to fill the queue.
            return self.forward(request) if self.traffic.is_open() else refusal(SERVER_AWAY)
        ticket = request.header("x-ticket")
        verdict = await self.await_turn(ticket, client)
        if verdict != Verdict.PASS:
            self.tally.refused[verdict.value] += 1
            status, message = REFUSALS[verdict]
            return refusal(Denied(status, verdict.value, message))
        return self.forward(request)

    async def await_turn(self, ticket: str, client: asyncio.StreamReader) -> Verdict:
        """nginx closes the connection when the client leaves, and its request is then dropped."""
        verdict = self.verdicts[ticket] = asyncio.Future[Verdict]()
        self.traffic.arrive(ticket, time.monotonic())
        self.advance()
        if not verdict.done():
            gone = asyncio.create_task(client.read())
            either: list[asyncio.Future[Any]] = [verdict, gone]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if not gone.cancel():
                self.traffic.leave(ticket)
                self.verdicts.pop(ticket, None)
                raise gone.exception() or ConnectionError()
        return verdict.result()

    def forward(self, request: Request) -> Reply:
        server = self.traffic.server
        target = f"{server.socket}:{request.uri}"
        return Reply(
            200, {"X-Accel-Redirect": "@server", "X-Target": target, "X-Node": server.node}
        )

    def obey(self, verb: str, holder: str = "") -> Reply:
        """For strixup's own commands. Each is answered with the whole state."""
        self.traffic.limits = self.node.settings()[1]
        self.advance()
        traffic, now = self.traffic, time.monotonic()
        if verb == "hold":
            traffic.hold(holder, now)
        elif verb in ("release", "release-interrupted"):
            traffic.release(holder, verb != "release", now)
        elif verb == "trust":
            traffic.trust()
        self.advance()
        self.node.save_holds(traffic.holds)
        state = {
            "server": asdict(traffic.server),
            "held": traffic.is_held(),
            "draining": traffic.worth_draining(connections(traffic.server), now),
            "requests": self.tally.rows(),
        }
        return Reply(200, {}, json.dumps(state | self.gauges()))


def refusal(denial: Denied) -> Reply:
    return Reply(denial.status, {}, error(denial))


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
