"""The scheduler's state machine among simulated supervisors and clients, a second at a time.

Every second checks that no node is over its memory, and that no request is cut before the drain
limit. The supervisors behave as the serving kit's do, but get orders and are heard of late.
"""

import copy
import random
from collections import Counter
from dataclasses import dataclass

from gateway_program import holds, loader, servers, traffic

ROOM, DRAIN, WAIT = 100, 60, 900


def planned(model, nodes="a", size=60, on_demand=True, idle=0):
    return servers.Planned(model, list(nodes), size, on_demand, idle)


class Supervisor:
    def __init__(self, world, number, proven=True):
        self.world, self.number, self.given = world, number, world.plan.servers[number]
        self.proven, self.failed_once, self.fails_next_load = proven, False, False
        self.order, self.listing, self.unheard_until = "", None, 0
        self.enter("unloaded")

    def enter(self, phase, seconds=0):
        self.phase, self.since, self.until = phase, self.world.now, self.world.now + seconds

    def has_memory(self):
        return self.phase in ("loading", "serving", "doubtful", "unloading")

    def crash(self, phase="backing-off", seconds=10):
        self.world.end_requests(self.number)
        self.enter(phase, seconds)

    def step(self):
        world = self.world
        is_heard = world.now >= self.unheard_until
        if is_heard and world.dice.random() >= world.lateness:
            self.order = world.traffic.loader.orders.get(self.number, "")
        self.work(not self.given.on_demand or self.order.startswith("load"))
        if not is_heard or self.phase == "dead":
            self.listing = None
        elif world.dice.random() >= world.lateness:
            self.listing = self.listed()

    def work(self, wanted):
        world, is_due = self.world, self.world.now >= self.until
        if self.phase in ("loading", "serving", "doubtful") and not wanted:
            world.check_cut(self.number)
            self.crash("unloading", world.dice.randint(0, 4))
        elif self.phase == "unloaded" and wanted:
            world.loads[self.number] += 1
            self.enter("loading", world.dice.choice(world.load_seconds))
        elif self.phase == "loading" and is_due and self.fails_next_load:
            self.fails_next_load, self.failed_once = False, True
            self.crash()
        elif self.phase in ("loading", "doubtful") and is_due:
            self.proven = True
            self.enter("serving")
        elif self.phase in ("unloading", "backing-off", "gathering", "dead") and is_due:
            self.enter("unloaded")

    def listed(self):
        states = {"serving": "open", "loading": "starting", "gathering": "starting"}
        state = "unloaded" if self.phase.startswith("unload") else states.get(self.phase, "failed")
        return servers.Server(
            self.number,
            state,
            self.since,
            self.world.capacity,
            self.world.slots,
            served_name=self.given.model,
            nodes=self.given.nodes,
            bytes=self.given.bytes,
            on_demand=self.given.on_demand,
            order=self.order,
            has_memory=self.has_memory(),
            unproven=not (self.proven or self.failed_once),
        )


@dataclass
class Call:
    model: str
    conversation: str
    seconds: int
    arrived: int
    server: int | None = None
    passed: int = 0
    # "answered", "cut", or a refusal.
    outcome: object = None


class World:
    def __init__(self, *plan, seed=0, lateness=0.0, load_seconds=(10,), capacity=0, slots=4):
        self.dice, self.lateness, self.load_seconds = random.Random(seed), lateness, load_seconds
        self.capacity, self.slots, self.now = capacity, slots, 0
        self.plan = servers.Plan(dict(enumerate(plan, 1)), dict.fromkeys("abc", ROOM))
        self.supervisors = {number: Supervisor(self, number) for number in self.plan.servers}
        self.calls, self.open_calls, self.loads, self.last_pass = [], {}, Counter(), {}
        self.start_scheduler({}, holds.Holds())
        self.run(1)

    def start_scheduler(self, orders, held):
        limits = servers.Limits(1000, WAIT, DRAIN)
        self.traffic = traffic.Traffic(limits, held, loader.Loader(orders, self.now))
        for ticket, call in self.open_calls.items():
            if call.server is None:
                self.traffic.arrive(ticket, servers.Wish(call.model, call.conversation), self.now)

    def restart_scheduler(self):
        self.start_scheduler(dict(self.traffic.loader.orders), copy.deepcopy(self.traffic.holds))

    def replan(self, number, server):
        kept = {n: it for n, it in (self.plan.servers | {number: server}).items() if it}
        self.plan = servers.Plan(kept, self.plan.room)

    def edit(self, changes, download):
        """A run, for `run` to advance. It gives servers by number, and None drops one."""
        for number, server in changes.items():
            self.replan(number, server)
        yield
        yield
        while self.traffic.loader.overfull():
            yield
        yield from range(download)
        for number in sorted(changes, key=lambda number: bool(changes[number])):
            if number in self.supervisors:
                yield from self.drain(number)
                del self.supervisors[number]
                yield
                self.traffic.holds.release("run", True, self.now)
            if changes[number]:
                self.supervisors[number] = Supervisor(self, number, proven=False)

    def drain(self, number):
        while True:
            self.traffic.holds.hold("run", [number], self.now)
            yield
            if not self.traffic.worth_draining("run", self.now):
                return self.end_requests(number)

    def call(self, model, seconds=3, conversation=""):
        ticket, call = str(len(self.calls)), Call(model, conversation, seconds, self.now)
        self.calls.append(call)
        self.open_calls[ticket] = call
        self.traffic.arrive(ticket, servers.Wish(model, conversation), self.now)
        return call

    def end(self, ticket, outcome):
        self.open_calls.pop(ticket).outcome = outcome
        self.traffic.leave(ticket, self.now)

    def running_on(self, number):
        return [ticket for ticket, call in self.open_calls.items() if call.server == number]

    def end_requests(self, number):
        for ticket in self.running_on(number):
            self.end(ticket, "cut")

    def check_cut(self, number):
        if self.running_on(number):
            assert self.now - self.last_pass[number] >= DRAIN, f"{number} has cut a request"

    def run(self, seconds, each_second=lambda: None):
        for _ in range(seconds):
            each_second()
            self.now += 1
            for ticket, call in list(self.open_calls.items()):
                if call.server is not None and self.now >= call.passed + call.seconds:
                    self.end(ticket, "answered")
            for supervisor in self.supervisors.values():
                supervisor.step()
            self.check_memory()
            self.schedule()

    def check_memory(self):
        taken = [it.given for it in self.supervisors.values() if it.has_memory()]
        for node in self.plan.room:
            assert sum(it.bytes for it in taken if node in it.nodes) <= ROOM, f"{node} is overfull"

    def schedule(self):
        listed = [it.listing for it in self.supervisors.values() if it.listing]
        self.traffic.observe(self.plan, listed, self.now)
        self.traffic.count(Counter(call.server for call in self.open_calls.values()), self.now)
        for ticket, verdict in self.traffic.decide(self.now).items():
            call = self.open_calls[ticket]
            if not isinstance(verdict, servers.Server):
                self.end(ticket, verdict)
                continue
            number, phase = verdict.number, self.supervisors[verdict.number].phase
            assert self.supervisors[number].given.model == call.model
            assert not self.traffic.holds.on(number)
            assert phase != "unloading" or self.now - self.last_pass[number] >= DRAIN
            call.server, call.passed, self.last_pass[number] = number, self.now, self.now
            if phase not in ("serving", "doubtful"):
                self.end(ticket, "cut")

    def clients(self, *models, seconds=3):
        """For `run`. Each client sends its next request when its last has ended."""
        latest = {}

        def send():
            for client, model in enumerate(models):
                if client not in latest or latest[client].outcome:
                    latest[client] = self.call(model, seconds, f"client {client}")

        return send

    def outcomes(self):
        return {call.outcome for call in self.calls if call.outcome}

    def longest_wait(self):
        return max((call.passed or self.now) - call.arrived for call in self.calls)

    def loaded(self):
        return {number for number, it in self.supervisors.items() if it.has_memory()}
