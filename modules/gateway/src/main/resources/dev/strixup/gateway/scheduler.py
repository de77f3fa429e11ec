"""Tells nginx what to do with each request: scheduler.py SETTINGS_FOLDER

systemd owns the two sockets, so nginx's questions wait while this program restarts. Requests'
bodies and their answers do not pass through here.
"""

import asyncio
import json
import os
import socket
import sys
import time
from contextlib import closing, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import routing
from access import HEALTH, Denied, Request
from holds import Holds
from loader import Loader
from replies import Reply, error, model_entry, unknown_model
from servers import ONLY, Server
from tally import Tally, merged
from traffic import Refusal, Traffic

from node import Node, connections, server_metrics, tell_systemd_alive

QUESTIONS_SOCKET, ENDINGS_SOCKET = 3, 4
CHECK = "/_strixup/check"
METRICS, MODELS = "/metrics", "/v1/models"
BUSY_TICK, IDLE_TICK, CHORES_TICK = 0.02, 0.25, 1
PIN_SECONDS = 120
REFUSALS = {
    Refusal.QUEUE_FULL: (429, "Too many requests are waiting for the model."),
    Refusal.WAITED_TOO_LONG: (503, "The model has not become available in time."),
    Refusal.SERVER_DOWN: (503, "The model's server is not running. `strixup status` says why."),
}
SERVER_AWAY = (503, "server_away", "The model's server is not ready for requests.")


class Scheduler:
    def __init__(self, node: Node) -> None:
        self.node, self.tally = node, Tally()
        loader = Loader(node.orders(), time.monotonic())
        self.traffic = Traffic(node.limits(), node.holds(), loader)
        self.verdicts: dict[str, asyncio.Future[Server | Refusal]] = {}
        self.only_model = ""
        self.observe()
        self.count_connections()

    def observe(self) -> None:
        self.traffic.limits = self.node.limits()
        self.traffic.observe(self.node.plan(), self.node.servers())
        self.only_model = self.traffic.server(ONLY).model or self.only_model

    def advance(self) -> None:
        """Looks at the servers, and answers the requests that need wait no longer."""
        self.observe()
        for ticket, verdict in self.traffic.decide(time.monotonic()).items():
            self.verdicts.pop(ticket).set_result(verdict)
        self.node.save_orders(self.traffic.loader.orders)

    def count_connections(self) -> None:
        self.traffic.count(connections(self.traffic.servers), time.monotonic())

    async def keep_time(self) -> None:
        next_chores = 0.0
        while True:
            self.advance()
            if time.monotonic() >= next_chores:
                next_chores = time.monotonic() + CHORES_TICK
                if self.traffic.running or self.traffic.loader.turns:
                    self.count_connections()
                self.node.save_holds(self.traffic.holds)
                self.node.save_series(self.series())
                tell_systemd_alive()
            await asyncio.sleep(BUSY_TICK if self.traffic.waiting else IDLE_TICK)

    def gauges(self) -> dict[str, dict[str, int]]:
        """By model."""
        traffic, gauges = self.traffic, {}
        for model in traffic.plan.models() or [""]:
            replicas = traffic.replicas(model)
            gauges[model or self.only_model] = {
                "requests_running": sum(traffic.load[number] for number in replicas),
                "requests_waiting": sum(it.model == model for it in traffic.waiting.values()),
                "open": int(any(map(traffic.is_open, replicas))),
            }
        return gauges

    def series(self) -> str:
        return self.tally.page(self.gauges())

    def note_ending(self, endings: socket.socket) -> None:
        """nginx logs a line for each request that was counted, when it ends."""
        ticket, key, status = endings.recv(1024).decode().split()[-3:]
        self.traffic.leave(ticket, time.monotonic())
        self.tally.end(ticket, key, status, "" if self.traffic.plan.servers else self.only_model)
        if self.traffic.waiting:
            self.advance()

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # nginx deletes a request's body when its client leaves.
        left = (asyncio.IncompleteReadError, ConnectionError, FileNotFoundError)
        with closing(writer), suppress(*left):
            first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").split("\r\n")
            parts = (line.partition(":") for line in lines if line)
            headers = {name.lower(): value.strip() for name, _, value in parts}
            path = first.split(" ")[1]
            if "x-ticket" not in headers:
                reply = self.obey(*path.split("/")[1:])
            else:
                model, uri = routing.split_uri(headers["x-uri"])
                request = Request(headers["x-method"], uri, headers)
                try:
                    is_check = path == CHECK
                    reply = (
                        self.check(request)
                        if is_check
                        else await self.route(request, model, reader)
                    )
                except Denied as denial:
                    self.tally.refused[denial.code] += denial.code != SERVER_AWAY[1]
                    refusal = {"X-Refusal": error(denial), "X-Origin": denial.origin}
                    reply = (
                        Reply(denial.status, refusal)
                        if is_check
                        else Reply(denial.status, {}, error(denial))
                    )
            writer.write(reply.encoded())

    def check(self, request: Request) -> Reply:
        """nginx asks this before it reads the request's body."""
        caller = self.node.policy().admit(request)
        counted = "" if request.path() == METRICS else caller.key
        return Reply(204, {"X-Key": counted, "X-Origin": caller.origin})

    async def route(self, request: Request, model: str, client: asyncio.StreamReader) -> Reply:
        if request.is_preflight():
            asked = request.header("access-control-request-headers")
            allowed = {"Methods": "GET, POST, PUT, PATCH, DELETE", "Headers": asked}
            return Reply(204, {f"Access-Control-Allow-{what}": it for what, it in allowed.items()})
        self.observe()
        models = self.traffic.plan.models()
        if request.path() == METRICS and not (model and models):
            return await self.metrics()
        if models and not model and (reply := self.answer_for_all(request, models)):
            return reply
        wish = self.wish(request, model, models) if models else routing.Wish()
        if request.is_public() or request.path() == METRICS:
            # These must neither fill the queue without a key, nor load a model.
            for number in filter(self.traffic.is_open, self.traffic.replicas(wish.model)):
                return forward(request, self.traffic.server(number))
            raise Denied(*SERVER_AWAY)
        verdict = await self.await_turn(request.header("x-ticket"), wish, client)
        if isinstance(verdict, Refusal):
            status, message = REFUSALS[verdict]
            raise Denied(status, verdict.value, message)
        return forward(request, verdict)

    def answer_for_all(self, request: Request, models: list[str]) -> Reply | None:
        """The routes that are about several models at once."""
        path = request.path().rstrip("/")
        if request.method not in ("GET", "HEAD"):
            return None
        if path == HEALTH:
            if not any(it.state in ("open", "unloaded") for it in self.traffic.servers.values()):
                raise Denied(*SERVER_AWAY)
            return Reply(200, {}, '{"status": "ok"}')
        if path in (MODELS, "/models"):
            return Reply(
                200, {}, json.dumps({"object": "list", "data": [*map(model_entry, models)]})
            )
        if path.startswith(MODELS + "/"):
            if (name := unquote(path.removeprefix(MODELS + "/"))) not in models:
                raise unknown_model(name, models)
            return Reply(200, {}, json.dumps(model_entry(name)))
        return None

    def wish(self, request: Request, in_path: str, models: list[str]) -> routing.Wish:
        found = routing.read(request.header("x-body-file"), request.uri.partition("?")[2])
        model = in_path or found.model or (models[0] if len(models) == 1 else "")
        if not (model and self.traffic.replicas(model)):
            # Someone without a key is not told the names.
            raise (
                Denied(404, "not_found", "No such page.")
                if request.is_public()
                else unknown_model(model, models)
            )
        return routing.Wish(model, found.conversation)

    async def metrics(self) -> Reply:
        """The servers' series, and the gateway's own."""
        plan = self.traffic.plan.servers
        servers = [it for it in self.traffic.servers.values() if it.state == "open" or not plan]
        pages = await asyncio.gather(*(asyncio.to_thread(server_metrics, it) for it in servers))
        labels = [{"model": it.served_name or it.model, "node": it.node} for it in servers]
        theirs = merged(list(zip(labels, pages, strict=True))) if plan else "".join(pages)
        return Reply(200, {}, theirs + self.series(), "text/plain; version=0.0.4; charset=utf-8")

    async def await_turn(
        self, ticket: str, wish: routing.Wish, client: asyncio.StreamReader
    ) -> Server | Refusal:
        """nginx closes the connection when the client leaves, and its request is then dropped."""
        verdict = self.verdicts[ticket] = asyncio.Future[Server | Refusal]()
        self.tally.begin(ticket, wish.model)
        self.traffic.arrive(ticket, wish.model, wish.conversation, time.monotonic())
        self.advance()
        if not verdict.done():
            gone = asyncio.create_task(client.read())
            either: list[asyncio.Future[Any]] = [verdict, gone]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if not gone.cancel():
                self.traffic.leave(ticket, time.monotonic())
                self.verdicts.pop(ticket, None)
                raise gone.exception() or ConnectionError()
        return verdict.result()

    def obey(self, verb: str, holder: str = "", servers: str = "") -> Reply:
        """For strixup's own commands. Each is answered with the whole state."""
        self.advance()
        traffic, now = self.traffic, time.monotonic()
        numbers = [int(number) for number in servers.split(",") if number]
        if verb == "hold":
            traffic.holds.hold(holder, numbers, now)
        elif verb in ("release", "release-interrupted"):
            traffic.holds.release(holder, verb != "release", now)
        elif verb == "trust":
            traffic.holds = Holds()
        elif verb == "wake":
            traffic.loader.pinned_until |= dict.fromkeys(numbers, now + PIN_SECONDS)
        self.count_connections()
        self.advance()
        self.node.save_holds(traffic.holds)
        state = {
            "servers": [asdict(server) for server in traffic.servers.values()],
            "models": self.gauges(),
            "held": bool(traffic.holds.all),
            "draining": traffic.worth_draining(holder, now),
            "overfull": traffic.loader.overfull(),
            "requests": self.tally.rows(),
        }
        return Reply(200, {}, json.dumps(state))


def forward(request: Request, server: Server) -> Reply:
    target = f"{server.socket}:{request.uri}"
    return Reply(200, {"X-Accel-Redirect": "@server", "X-Target": target, "X-Node": server.node})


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
