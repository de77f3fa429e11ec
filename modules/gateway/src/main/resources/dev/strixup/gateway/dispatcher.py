"""Runs the state machine of traffic.py on the head's files, its clock and the waiting requests."""

import asyncio
import time
from dataclasses import dataclass
from typing import Any

from access import Denied, Policy, Request
from loader import Loader
from servers import ONLY, Server, Wish
from tally import Tally
from traffic import Refusal, Traffic

from node import Node, connections


@dataclass
class Waiter:
    request: Request
    admitted_by: Policy
    verdict: asyncio.Future[Server | Refusal | Denied]


class Dispatcher:
    def __init__(self, node: Node) -> None:
        self.node, self.tally = node, Tally()
        loader = Loader(node.orders(), time.monotonic())
        self.traffic = Traffic(node.limits(), node.holds(), loader)
        self.waiters: dict[str, Waiter] = {}
        self.only_model = ""
        self.observe()
        self.count_connections()

    def observe(self) -> None:
        self.traffic.limits = self.node.limits()
        now = time.monotonic()
        self.traffic.observe(self.node.plan(), self.node.servers(), now)
        self.only_model = self.traffic.server(ONLY).model or self.only_model

    def decide(self) -> None:
        if self.waiters:
            self.refuse_revoked(self.node.policy())
        for ticket, verdict in self.traffic.decide(time.monotonic()).items():
            self.waiters.pop(ticket).verdict.set_result(verdict)
        self.node.save_orders(self.traffic.loader.orders)

    def advance(self) -> None:
        """Looks at the servers, and answers the requests that need wait no longer."""
        self.observe()
        self.decide()

    def refuse_revoked(self, policy: Policy) -> None:
        for ticket, waiter in list(self.waiters.items()):
            if waiter.admitted_by != policy:
                try:
                    policy.admit(waiter.request)
                    waiter.admitted_by = policy
                except Denied as denial:
                    self.drop(ticket)
                    waiter.verdict.set_result(denial)

    async def await_turn(
        self, request: Request, policy: Policy, wish: Wish, client: asyncio.StreamReader
    ) -> Server | Refusal | Denied:
        """nginx closes the connection when the client leaves, and its request is then dropped."""
        ticket = request.header("x-ticket")
        waiter = self.waiters[ticket] = Waiter(request, policy, asyncio.Future())
        self.tally.begin(ticket, wish.model)
        self.traffic.arrive(ticket, wish, time.monotonic())
        self.decide()
        if not waiter.verdict.done():
            gone = asyncio.create_task(client.read())
            either: list[asyncio.Future[Any]] = [waiter.verdict, gone]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if not gone.cancel():
                self.drop(ticket)
                raise gone.exception() or ConnectionError()
        return waiter.verdict.result()

    def drop(self, ticket: str) -> None:
        self.traffic.leave(ticket, time.monotonic())
        self.waiters.pop(ticket, None)

    def end(self, ticket: str, key: str, status: str) -> None:
        self.drop(ticket)
        self.tally.end(ticket, key, status, "" if self.traffic.plan.servers else self.only_model)
        if self.waiters:
            self.advance()

    def count_connections(self) -> None:
        self.traffic.count(connections(self.traffic.servers), time.monotonic())

    def do_chores(self) -> None:
        if self.traffic.running or self.traffic.loader.turns:
            self.count_connections()
        self.node.save_holds(self.traffic.holds)
        self.node.save_series(self.series())

    def gauges(self) -> dict[str, dict[str, int]]:
        """By model."""
        traffic, gauges = self.traffic, {}
        waiting = [request.wish.model for request in traffic.waiting.values()]
        for model in traffic.plan.models() or [""]:
            replicas = traffic.replicas(model)
            gauges[model or self.only_model] = {
                "requests_running": sum(traffic.load[number] for number in replicas),
                # With one model, any name reaches it.
                "requests_waiting": waiting.count(model) if model else len(waiting),
                "open": int(any(map(traffic.is_open, replicas))),
            }
        return gauges

    def series(self) -> str:
        return self.tally.page(self.gauges())
