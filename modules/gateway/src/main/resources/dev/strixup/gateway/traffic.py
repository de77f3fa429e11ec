"""Decides which requests pass, wait or are refused. It does no I/O, and is told the time."""

from collections import Counter
from dataclasses import dataclass
from enum import Enum

from holds import Holds
from loader import Loader
from roster import Roster
from servers import ONLY, Limits, Plan, Server, Wish

# By then nginx has connected to the server for a request that has passed.
CONNECT_SECONDS = 2
CONVERSATIONS_KEPT = 10_000


class Refusal(Enum):
    QUEUE_FULL = "queue_full"
    WAITED_TOO_LONG = "wait_timeout"
    SERVER_DOWN = "server_down"


@dataclass(frozen=True)
class Waiting:
    wish: Wish
    arrived: float


@dataclass(frozen=True)
class Running:
    server: int
    passed: float


class Traffic:
    def __init__(self, limits: Limits, holds: Holds, loader: Loader) -> None:
        self.limits, self.holds, self.loader = limits, holds, loader
        self.roster, self.plan = Roster(), Plan()
        # The servers that requests could be for at the last look, if there has been one.
        self.numbers: set[int] | None = None
        self.servers: dict[int, Server] = {}
        # Each server's open connections, as last counted.
        self.connections: dict[int, int] = {}
        # By ticket, oldest first.
        self.waiting: dict[str, Waiting] = {}
        self.running: dict[str, Running] = {}
        self.load: Counter[int] = Counter()
        # The replica that has each conversation in its cache, the least recently used first.
        self.homes: dict[tuple[str, str], int] = {}
        self.last_chosen: dict[int, float] = {}
        loader.server = self.server

    def observe(self, plan: Plan, listed: list[Server], now: float) -> None:
        """A server that a run has stopped keeps its name, so that its clients wait for its heir."""

        def may_run(number: int) -> bool:
            counts = number in plan.servers or number in self.loader.seen_with_memory
            return counts and not self.holds.on(number)

        self.plan = self.loader.plan = self.roster.in_effect(plan, listed, may_run)
        gone = {
            number: Server(number, model=server.model, served_name=server.served_name)
            for number, server in self.servers.items()
            if self.holds.on(number)
        }
        ranked = sorted(listed, key=lambda server: (server.state == "open", server.since))
        self.servers = gone | {server.number: server for server in ranked}
        numbers = set(self.plan.servers) or {ONLY}
        for number in numbers - (self.numbers or numbers):
            if self.server(number).state == "absent":
                self.holds.expect(number, now)
        self.numbers = numbers

    def server(self, number: int) -> Server:
        return self.servers.get(number) or Server(number)

    def replicas(self, model: str) -> list[int]:
        """A server's own word on its model counts. With one model, any name reaches it."""
        if not self.plan.servers:
            return [ONLY]
        names = {number: server.model for number, server in self.plan.servers.items()}
        names |= {number: it.name() for number, it in self.servers.items() if it.name()}
        return [number for number, name in names.items() if name == model]

    def is_awaited(self, wish: Wish) -> bool:
        """A server that still has another model is about to be restarted with the planned one."""
        planned = [n for n, server in self.plan.servers.items() if server.model == wish.model]
        return any(
            self.is_expected(n) for n in self.replicas(wish.model) + planned if n != wish.avoid
        )

    def candidates(self, wish: Wish) -> list[int]:
        return [number for number in self.replicas(wish.model) if number != wish.avoid]

    def is_open(self, number: int) -> bool:
        is_up = self.server(number).state == "open" and not self.server(number).candidate
        return is_up and not self.holds.on(number) and self.loader.admits(number)

    def is_expected(self, number: int) -> bool:
        server = self.server(number)
        return self.holds.on(number) or server.candidate or server.state not in ("failed", "absent")

    def arrive(self, ticket: str, wish: Wish, now: float) -> None:
        self.waiting[ticket] = Waiting(wish, now)

    def leave(self, ticket: str, now: float) -> None:
        """The request has ended, or its client has gone."""
        self.waiting.pop(ticket, None)
        if request := self.running.pop(ticket, None):
            self.load[request.server] -= 1
            self.loader.note_use(request.server, now)

    def decide(self, now: float) -> dict[str, Server | Refusal]:
        """The verdicts on the waiting requests that need wait no longer."""
        patience = self.limits.wait_seconds
        self.holds.all = [
            hold for hold in self.holds.all if hold.lasts(self.server(hold.server), patience, now)
        ]
        verdicts: dict[str, Server | Refusal] = {}
        for place, (ticket, request) in enumerate(self.waiting.items()):
            replicas = self.candidates(request.wish)
            if (number := self.choose(request.wish, replicas, now)) is not None:
                verdicts[ticket] = self.server(number)
                self.running[ticket] = Running(number, now)
                self.load[number] += 1
                self.loader.note_use(number, now)
            elif not self.is_awaited(request.wish):
                verdicts[ticket] = Refusal.SERVER_DOWN
            elif now - request.arrived >= patience:
                verdicts[ticket] = Refusal.WAITED_TOO_LONG
            elif place - len(verdicts) >= self.limits.queue:
                verdicts[ticket] = Refusal.QUEUE_FULL
        for ticket in verdicts:
            del self.waiting[ticket]
        wanted = [
            [n for n in self.replicas(model) if not (self.holds.on(n) or self.server(n).candidate)]
            for model in dict.fromkeys(request.wish.model for request in self.waiting.values())
        ]
        busy = {n for n in self.plan.servers if self.load[n] or self.connections.get(n)}
        self.loader.decide(wanted, busy, self.limits.drain_seconds, now)
        return verdicts

    def choose(self, wish: Wish, replicas: list[int], now: float) -> int | None:
        """The replica that has the conversation, unless that is full and another is not."""
        usable = [
            number
            for number in replicas
            if self.is_open(number) and not 0 < self.server(number).capacity <= self.load[number]
        ]
        if len(replicas) == 1 or not usable:
            return usable[0] if usable else None
        conversation = (wish.model, wish.conversation)
        home = self.homes.pop(conversation, None)

        def rank(number: int) -> tuple[bool, bool, int, float]:
            full = self.load[number] >= self.server(number).slots
            return full, number != home, self.load[number], self.last_chosen.get(number, 0)

        chosen = min(usable, key=rank)
        self.last_chosen[chosen] = now
        if wish.conversation:
            self.homes[conversation] = chosen
            if len(self.homes) > CONVERSATIONS_KEPT:
                del self.homes[next(iter(self.homes))]
        return chosen

    def count(self, connections: dict[int, int], now: float) -> None:
        """Checks the running requests against each server's connections.

        nginx may fail to report the end of a request, and a new scheduler has not seen the
        beginning of those that the last one passed.
        """
        self.connections = connections
        left = dict(connections)
        for ticket, request in reversed(list(self.running.items())):
            if now - request.passed > CONNECT_SECONDS:
                left[request.server] = left.get(request.server, 0) - 1
                if left[request.server] < 0:
                    self.leave(ticket, now)

    def in_flight(self, number: int) -> int:
        is_up = self.server(number).state == "open"
        return max(self.load[number], self.connections.get(number, 0) if is_up else 0)

    def worth_draining(self, holder: str, now: float) -> int:
        """How many requests a holder should still wait for."""
        return sum(
            self.in_flight(hold.server)
            for hold in self.holds.of(holder)
            if now - hold.since < self.limits.drain_seconds
        )
