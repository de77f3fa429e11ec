"""The servers that count while a change is under way: the plan's, and those that run already.

A run publishes its plan first. It stops the servers that have left the plan only when the downloads
have ended, or never if it parks, and it starts no new server before that.
"""

from collections.abc import Callable
from dataclasses import replace

from servers import ONLY, Plan, Planned, Server


class Roster:
    def __init__(self) -> None:
        # Each server under `models`, as its supervisor last described it.
        self.started: dict[int, Planned] = {}
        self.room: dict[str, int] = {}

    def in_effect(self, plan: Plan, listed: list[Server], may_run: Callable[[int], bool]) -> Plan:
        """`may_run`: whether a server that is no longer listed may only be out of reach."""
        numbers = {server.number for server in listed}
        self.room |= plan.room
        self.started = {n: it for n, it in self.started.items() if may_run(n)} | {
            it.number: Planned(it.name(), it.nodes, it.bytes, it.on_demand)
            for it in listed
            if it.number != ONLY
        }
        if ONLY in numbers and (not plan.servers or numbers == {ONLY}):
            return Plan()
        planned = {number: self.as_it_runs(number, it) for number, it in plan.servers.items()}
        leaving = {
            number: replace(server, leaving=True)
            for number, server in self.started.items()
            if number not in planned
        }
        return Plan(planned | leaving, self.room)

    def as_it_runs(self, number: int, planned: Planned) -> Planned:
        """One that is to shrink keeps its size until it is restarted."""
        if number not in self.started:
            return replace(planned, arriving=True)
        return replace(planned, bytes=max(planned.bytes, self.started[number].bytes))
