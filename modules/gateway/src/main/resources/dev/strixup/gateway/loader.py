"""Decides which on-demand servers are loaded. It does no I/O, and is told the time."""

from collections.abc import Callable
from dataclasses import dataclass

from servers import Plan, Server

# A loaded model stays for twice the time that its load took, and at least for this long, before it
# makes way while it is in use. So at most a third of the time goes to loading.
LEAST_STAY_SECONDS = 10
# A client's next request often follows its last at once.
QUIET_SECONDS = 2
# By then the link to a server that has vanished is back, or its workers have freed their memory.
VANISHED_SECONDS = 60


@dataclass
class Turn:
    """A server's time in memory, from the order to load until the order to unload."""

    ordered: float
    opened: float | None = None
    used: float = 0.0
    # Since when it has taken no new request, because it has to make way or has failed.
    closing: float | None = None

    def follow(self, state: str, now: float) -> None:
        if state == "open" and self.opened is None:
            self.opened = self.used = now
        elif state == "starting" and self.opened is not None:
            self.ordered, self.opened = now, None
        elif state == "failed" and self.closing is None:
            self.closing = now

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
        # When each server was last seen while it might have had memory.
        self.seen_with_memory = dict.fromkeys(orders, now)
        self.pinned_until: dict[int, float] = {}
        # The servers that wait for memory, in the order in which they began to.
        self.line: list[int] = []
        self.plan = Plan()
        self.server: Callable[[int], Server] = lambda number: Server(number)

    def admits(self, number: int) -> bool:
        """Whether a server that is open may be given another request."""
        if not self.plan.is_on_demand(number) or self.was_never_ordered(number):
            return True
        return self.stays(number) and self.has_read_order(number)

    def stays(self, number: int) -> bool:
        return number in self.turns and self.turns[number].closing is None

    def has_read_order(self, number: int) -> bool:
        return self.server(number).order == self.orders.get(number, "")

    def was_never_ordered(self, number: int) -> bool:
        """A model that has just become on-demand stays loaded until a run restarts its server."""
        return number not in self.orders and self.has_read_order(number)

    def may_have_memory(self, number: int) -> bool:
        """Until its supervisor has read an order to unload, it may still obey the one before."""
        server = self.server(number)
        if server.state == "absent":
            return number in self.seen_with_memory
        return server.has_memory or not self.has_read_order(number) or number in self.turns

    def in_memory(self) -> set[int]:
        taken = {n for n in self.plan.servers if n in self.turns or self.may_have_memory(n)}
        return self.plan.always_loaded() | taken

    def overfull(self) -> list[str]:
        """The nodes on which a new plan needs on-demand models to be unloaded."""
        always = self.plan.always_loaded()
        obedient = {n for n in self.in_memory() - always if not self.was_never_ordered(n)}
        nodes = {node for number in obedient for node in self.plan.servers[number].nodes}
        return self.plan.too_small(sorted(nodes), always | obedient)

    def decide(
        self, wanted: list[list[int]], busy: set[int], drain_seconds: float, now: float
    ) -> None:
        """`wanted`: the replicas of each model that requests wait for, the longest wait first."""
        self.take_stock(now)
        self.end_turns(busy, drain_seconds, now)
        reserved = set(self.overfull())
        self.make_way(set(), sorted(reserved), busy, now)
        for replicas in self.line_up(wanted, now):
            for number in replicas:
                if reserved.isdisjoint(self.plan.servers[number].nodes) and self.can_load(number):
                    self.give_order(number, "load", now)
                    self.turns[number] = Turn(now)
            if not any(map(self.stays, replicas)):
                # Later models must not take the memory that is being freed for this one.
                nodes = self.plan.servers[replicas[0]].nodes
                if reserved.isdisjoint(nodes):
                    self.make_way({replicas[0]}, nodes, busy, now)
                reserved.update(nodes)

    def take_stock(self, now: float) -> None:
        for number in list(self.orders):
            # One that is open is left to the run, which lets its requests finish and stops it.
            if not self.plan.is_on_demand(number) and self.server(number).state != "open":
                del self.orders[number]
                self.turns.pop(number, None)
        for number in self.plan.servers:
            is_listed = self.server(number).state != "absent"
            if is_listed and self.may_have_memory(number):
                self.seen_with_memory[number] = now
            elif is_listed or now >= self.seen_with_memory.get(number, 0) + VANISHED_SECONDS:
                self.seen_with_memory.pop(number, None)

    def end_turns(self, busy: set[int], drain_seconds: float, now: float) -> None:
        for number in list(filter(self.plan.is_on_demand, self.turns)):
            turn, server = self.turns[number], self.server(number)
            if self.has_read_order(number):
                turn.follow(server.state, now)
            needed = number in busy or (self.is_pinned(number, now) and server.state != "failed")
            if turn.closing is not None:
                is_over = not needed or now >= turn.closing + drain_seconds
            else:
                idle = self.plan.servers[number].idle_seconds
                is_over = not needed and turn.opened is not None and 0 < idle <= now - turn.used
            if is_over:
                self.give_order(number, "unload", now)
                del self.turns[number]

    def line_up(self, wanted: list[list[int]], now: float) -> list[list[int]]:
        """Each wish is met by any of its servers. One that has had its turn goes to the back."""
        own = [[n] for n in self.plan.servers if self.server(n).unproven or self.is_pinned(n, now)]
        wishes = [able for it in wanted + own if (able := list(filter(self.takes_orders, it)))]
        met = [replicas for replicas in wishes if any(map(self.stays, replicas))]
        unmet = [replicas for replicas in wishes if replicas not in met]
        waiting = [number for replicas in unmet for number in replicas]
        self.line = list(dict.fromkeys([n for n in self.line if n in waiting] + waiting))
        return sorted(unmet, key=lambda replicas: min(map(self.line.index, replicas))) + met

    def takes_orders(self, number: int) -> bool:
        """One that is starting without an order waits for a worker, which may never come."""
        state = self.server(number).state
        is_well = state in ("open", "unloaded") or (state == "starting" and number in self.turns)
        return self.plan.is_on_demand(number) and is_well and self.could_fit(number)

    def could_fit(self, number: int) -> bool:
        """In the middle of a change, it may not fit even if all the others make way."""
        nodes = self.plan.servers[number].nodes
        return not self.plan.too_small(nodes, self.plan.always_loaded() | {number})

    def can_load(self, number: int) -> bool:
        nodes, others = self.plan.servers[number].nodes, self.in_memory()
        is_at_rest = number not in others and self.server(number).state == "unloaded"
        return is_at_rest and not self.plan.too_small(nodes, others | {number})

    def make_way(self, newcomers: set[int], nodes: list[str], busy: set[int], now: float) -> None:
        """Closes the least recently used servers, until the rest and the newcomers would fit."""
        loaded = [n for n in self.turns if self.plan.is_on_demand(n) and self.stays(n)]
        staying = self.plan.always_loaded() | newcomers | set(loaded)

        def must_stay(number: int) -> bool:
            if self.server(number).state == "absent":
                return False
            may_end = self.turns[number].may_end(number in busy, now)
            return self.is_pinned(number, now) or not may_end

        for number in sorted(loaded, key=lambda n: (must_stay(n), n in busy, self.turns[n].used)):
            shared = [node for node in nodes if node in self.plan.servers[number].nodes]
            if self.plan.too_small(shared, staying):
                staying.remove(number)
                if not must_stay(number):
                    self.turns[number].closing = now

    def is_pinned(self, number: int, now: float) -> bool:
        return self.pinned_until.get(number, 0) > now

    def give_order(self, number: int, verb: str, now: float) -> None:
        self.orders[number] = f"{verb} {now!r}"

    def note_use(self, number: int, now: float) -> None:
        if number in self.turns:
            self.turns[number].used = now
