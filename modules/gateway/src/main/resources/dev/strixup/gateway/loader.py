"""Decides which on-demand servers are loaded. It does no I/O, and is told the time."""

from collections.abc import Callable
from dataclasses import dataclass

from servers import Plan, Server

# A loaded model stays for twice the time that its load took, and at least for this long, before it
# makes way while it is in use. So at most a third of the time goes to loading.
LEAST_STAY_SECONDS = 10
# A client's next request often follows its last at once.
QUIET_SECONDS = 2


@dataclass
class Turn:
    """A server's time in memory, from the order to load until the order to unload."""

    ordered: float
    opened: float | None = None
    used: float = 0.0
    # Since when it has taken no new request, because it has to make way.
    closing: float | None = None

    def may_end(self, busy: bool, now: float) -> bool:
        if self.opened is None:
            return False
        stay = max(LEAST_STAY_SECONDS, 2 * (self.opened - self.ordered))
        return now >= self.opened + stay or (not busy and now >= self.used + QUIET_SECONDS)


class Loader:
    def __init__(self, orders: dict[int, str], now: float) -> None:
        # The latest order for each server. Its supervisor lists the last one that it has read.
        self.orders = orders
        self.turns = {n: Turn(now) for n, order in orders.items() if order.startswith("load")}
        self.pinned_until: dict[int, float] = {}
        self.plan = Plan()
        self.server: Callable[[int], Server] = lambda number: Server(number)

    def admits(self, number: int) -> bool:
        """Whether a server that is open may be given another request."""
        if not self.is_on_demand(number):
            return True
        turn = self.turns.get(number)
        return turn is not None and turn.closing is None and self.has_read_order(number)

    def is_on_demand(self, number: int) -> bool:
        return number in self.plan.servers and self.plan.servers[number].on_demand

    def has_read_order(self, number: int) -> bool:
        return self.server(number).order == self.orders.get(number, "")

    def takes_memory(self, number: int) -> bool:
        """Until its supervisor has read an order to unload, it may still obey the one before."""
        server = self.server(number)
        unsure = server.state != "absent" and not self.has_read_order(number)
        return not self.is_on_demand(number) or number in self.turns or server.has_memory or unsure

    def lacking(self, node: str, servers: set[int]) -> int:
        """The bytes by which these servers exceed the node's memory."""
        planned = (self.plan.servers[number] for number in servers)
        return sum(it.bytes for it in planned if node in it.nodes) - self.plan.room[node]

    def in_memory(self) -> set[int]:
        return set(filter(self.takes_memory, self.plan.servers))

    def overfull(self) -> list[str]:
        """Only a new plan can make a node so."""
        return [node for node in self.plan.room if self.lacking(node, self.in_memory()) > 0]

    def decide(
        self, wanted: list[list[int]], busy: set[int], drain_seconds: float, now: float
    ) -> None:
        """`wanted`: the replicas of each model that requests wait for, the longest wait first."""
        self.end_turns(busy, drain_seconds, now)
        reserved = set(self.overfull())
        self.make_way(set(), sorted(reserved), busy, now)
        own = [
            [number]
            for number in self.plan.servers
            if self.server(number).unproven or self.pinned_until.get(number, 0) > now
        ]
        for replicas in [*wanted, *own]:
            replicas = [n for n in replicas if self.is_on_demand(n) and self.may_load(n)]
            for number in replicas:
                free = reserved.isdisjoint(self.plan.servers[number].nodes)
                if free and self.fits(number) and self.is_at_rest(number):
                    self.give_order(number, "load", now)
                    self.turns[number] = Turn(now)
            if replicas and all(n not in self.turns or not self.admits_later(n) for n in replicas):
                # Later models must not take the memory that is being freed for this one.
                nodes = self.plan.servers[replicas[0]].nodes
                if reserved.isdisjoint(nodes):
                    self.make_way({replicas[0]}, nodes, busy, now)
                reserved.update(nodes)

    def admits_later(self, number: int) -> bool:
        return self.turns[number].closing is None

    def may_load(self, number: int) -> bool:
        return self.server(number).state not in ("failed", "absent")

    def is_at_rest(self, number: int) -> bool:
        return not self.takes_memory(number) and self.server(number).state == "unloaded"

    def fits(self, number: int) -> bool:
        with_it = self.in_memory() | {number}
        return all(self.lacking(node, with_it) <= 0 for node in self.plan.servers[number].nodes)

    def end_turns(self, busy: set[int], drain_seconds: float, now: float) -> None:
        for number, turn in list(self.turns.items()):
            server = self.server(number)
            if number not in self.plan.servers:
                continue  # The run that has dropped it lets its requests finish, and stops it.
            if server.state == "open" and turn.opened is None and self.has_read_order(number):
                turn.opened = turn.used = now
            idle = self.plan.servers[number].idle_seconds
            unused = number not in busy and self.pinned_until.get(number, 0) <= now
            if (
                (server.state == "failed" and self.has_read_order(number))
                or (turn.closing is not None and (unused or now >= turn.closing + drain_seconds))
                or (turn.opened is not None and unused and 0 < idle <= now - turn.used)
                or not self.is_on_demand(number)
            ):
                self.give_order(number, "unload", now)
                del self.turns[number]

    def make_way(self, newcomers: set[int], nodes: list[str], busy: set[int], now: float) -> None:
        """Closes the least recently used servers, until the rest and the newcomers would fit."""
        staying = {n for n in self.plan.servers if not self.is_on_demand(n)} | newcomers
        loaded = [n for n in self.turns if n in self.plan.servers and self.admits_later(n)]
        staying.update(loaded)

        def must_stay(number: int) -> bool:
            pinned = self.pinned_until.get(number, 0) > now
            return pinned or not self.turns[number].may_end(number in busy, now)

        for number in sorted(loaded, key=lambda n: (must_stay(n), n in busy, self.turns[n].used)):
            shared = [node for node in nodes if node in self.plan.servers[number].nodes]
            if any(self.lacking(node, staying) > 0 for node in shared):
                staying.remove(number)
                if not must_stay(number):
                    self.turns[number].closing = now

    def give_order(self, number: int, verb: str, now: float) -> None:
        self.orders[number] = f"{verb} {now!r}"

    def note_use(self, number: int, now: float) -> None:
        if number in self.turns:
            self.turns[number].used = now
