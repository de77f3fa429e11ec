"""Answers nginx's two questions about a request: whether to read it, and where to send it."""

import asyncio
import json
import time
from dataclasses import replace
from urllib.parse import unquote

import routing
from access import HEALTH, Denied, Request
from dispatcher import Dispatcher
from exposition import merged
from replies import LOAD_PAGE, Reply, error, model_entry, unknown_model
from servers import Server, Wish
from spool import Spool
from traffic import Refusal

from node import server_metrics

METRICS, MODELS = "/metrics", "/v1/models"
REFUSALS = {
    Refusal.QUEUE_FULL: (429, "Too many requests are waiting for the model."),
    Refusal.WAITED_TOO_LONG: (503, "The model has not become available in time."),
    Refusal.SERVER_DOWN: (503, "The model's server is not running. `strixup status` says why."),
}
SERVER_AWAY = (503, "server_away", "The model's server is not ready for requests.")
NOT_LOADED = (503, "model_not_loaded", "The model loads on demand. A POST request loads it.")
CONNECTION_LOST = (503, "connection_lost", "The server has stopped. `strixup status` says why.")
NO_ROOM = (429, "no_room", "The gateway has no room for another large request at the moment.")
PROBE_CODES = (SERVER_AWAY[1], NOT_LOADED[1])
# In X-Tried, this stands for the number of a server after which no other is tried.
LAST_TRY = "last"


class Api:
    def __init__(self, dispatcher: Dispatcher) -> None:
        self.dispatcher, self.node, self.traffic = dispatcher, dispatcher.node, dispatcher.traffic
        self.spool = Spool(self.node.runtime)

    def check(self, headers: dict[str, str]) -> Reply:
        """nginx asks this before it reads the body, and takes only 401 and 403 for refusals."""
        _, request = described(headers)
        try:
            caller = self.node.policy().admit(request)
        except Denied as denial:
            return Reply(
                denial.status, {"X-Refusal": self.refuse(denial), "X-Origin": denial.origin}
            )
        if not self.spool.accepts(headers["x-ticket"], request.header("x-body"), time.monotonic()):
            refusal = self.refuse(Denied(*NO_ROOM))
            return Reply(403, {"X-Refusal": refusal, "X-Origin": caller.origin, "X-No-Room": "1"})
        is_scrape = request.path() == METRICS and not request.has_body()
        return Reply(204, {"X-Key": "" if is_scrape else caller.key, "X-Origin": caller.origin})

    async def answer(self, headers: dict[str, str], client: asyncio.StreamReader) -> Reply:
        """nginx asks this once it has the body, and again if the server fails before it answers."""
        self.spool.forget(headers["x-ticket"])
        self.dispatcher.drop(headers["x-ticket"])
        try:
            return await self.route(*described(headers), client)
        except Denied as denial:
            return Reply(denial.status, {}, self.refuse(denial))

    def refuse(self, denial: Denied) -> str:
        self.dispatcher.tally.refused[denial.code] += denial.code not in PROBE_CODES
        return error(denial)

    async def route(self, in_path: str, request: Request, client: asyncio.StreamReader) -> Reply:
        if request.is_preflight():
            asked = request.header("access-control-request-headers")
            allowed = {"Methods": "GET, POST, PUT, PATCH, DELETE", "Headers": asked}
            return Reply(204, {f"Access-Control-Allow-{what}": it for what, it in allowed.items()})
        # The key may have been revoked since the check.
        policy = self.node.policy()
        policy.admit(request)
        self.dispatcher.observe()
        models = self.traffic.plan.models()
        if request.path() == METRICS and not (in_path and models):
            return await self.metrics()
        servers = list(self.traffic.servers)
        if models and not in_path and (reply := self.answer_for(request, models, servers)):
            return reply
        wish = self.wish(request, in_path, models) if models else Wish()
        if tried := request.header("x-tried"):
            wish = self.second_try(wish, tried)
        on_demand = any(map(self.traffic.plan.is_on_demand, self.traffic.candidates(wish)))
        if request.is_public() or request.path() == METRICS or (on_demand and request.only_reads()):
            return self.answer_at_once(request, wish, on_demand)
        verdict = await self.dispatcher.await_turn(request, policy, wish, client)
        if isinstance(verdict, Server):
            return forward(request, verdict)
        if isinstance(verdict, Denied):
            raise verdict
        if self.traffic.plan.servers and not models:
            # The cluster has got `models` during the wait, so the request's model now matters.
            return await self.route(in_path, request, client)
        status, message = REFUSALS[verdict]
        raise Denied(status, verdict.value, message)

    def answer_at_once(self, request: Request, wish: Wish, on_demand: bool) -> Reply:
        """For a request that must not fill the queue, load a model or keep one loaded."""
        replicas = self.traffic.candidates(wish)
        for number in filter(self.traffic.is_open, replicas):
            return forward(request, self.traffic.server(number))
        if not (on_demand and self.traffic.is_awaited(wish)):
            raise Denied(*SERVER_AWAY)
        if request.path() == "/":
            return Reply(200, {"Cache-Control": "no-store"}, LOAD_PAGE, "text/html; charset=utf-8")
        if reply := self.answer_for(request, [wish.model], replicas):
            return reply
        raise Denied(*NOT_LOADED)

    def wish(self, request: Request, in_path: str, models: list[str]) -> Wish:
        found = routing.read(request.header("x-body-file"), request.uri.partition("?")[2])
        model = in_path or found.model or (models[0] if len(models) == 1 else "")
        if model and (model in models or self.traffic.replicas(model)):
            return Wish(model, found.conversation)
        if request.is_public():
            # Someone without a key is not told the names.
            raise Denied(404, "not_found", "No such page.")
        raise unknown_model(model, models)

    def second_try(self, wish: Wish, tried: str) -> Wish:
        """There is no third, since the request itself may be what ends the servers."""
        if tried != LAST_TRY:
            wish = replace(wish, avoid=int(tried))
            if any(map(self.traffic.is_open, self.traffic.candidates(wish))):
                return wish
        raise Denied(*CONNECTION_LOST)

    def answer_for(self, request: Request, models: list[str], servers: list[int]) -> Reply | None:
        """The routes that the gateway can answer by itself, for these models and their servers."""
        path = request.path().rstrip("/")
        if request.method not in ("GET", "HEAD"):
            return None
        if path in (HEALTH, "/v1" + HEALTH):
            if not any(self.traffic.server(n).state in ("open", "unloaded") for n in servers):
                raise Denied(*SERVER_AWAY)
            return Reply(200, {}, '{"status": "ok"}')
        if path in (MODELS, "/models"):
            entries = [model_entry(name) for name in models]
            return Reply(200, {}, json.dumps({"object": "list", "data": entries}))
        if path.startswith(MODELS + "/"):
            if (name := unquote(path.removeprefix(MODELS + "/"))) not in models:
                raise unknown_model(name, models)
            return Reply(200, {}, json.dumps(model_entry(name)))
        return None

    async def metrics(self) -> Reply:
        """The servers' series, and the gateway's own."""
        plan = self.traffic.plan.servers
        servers = [it for it in self.traffic.servers.values() if it.state == "open" or not plan]
        pages = await asyncio.gather(*(asyncio.to_thread(server_metrics, it) for it in servers))
        labels = [{"model": it.name(), "node": it.node} for it in servers]
        theirs = merged(list(zip(labels, pages, strict=True))) if plan else "".join(pages)
        page = theirs + self.dispatcher.series()
        return Reply(200, {}, page, "text/plain; version=0.0.4; charset=utf-8")


def described(headers: dict[str, str]) -> tuple[str, Request]:
    """The model that the path names, if any, and the request as its server is to get it."""
    in_path, uri = routing.split_uri(headers["x-uri"])
    return in_path, Request(headers["x-method"], uri, headers)


def forward(request: Request, server: Server) -> Reply:
    headers = {
        "X-Accel-Redirect": "@server",
        "X-Target": f"{server.socket}:{request.uri}",
        "X-Node": server.node,
        "X-Tried": LAST_TRY if request.header("x-tried") else str(server.number),
    }
    return Reply(200, headers)
