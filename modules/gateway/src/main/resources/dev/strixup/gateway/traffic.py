"""Decides which requests pass, wait or are refused. It does no I/O, and is told the time."""

from dataclasses import dataclass, field
from enum import Enum

# A run that has vanished must not keep clients from a proven server for longer than this.
HOLD_SECONDS = 300
# A server may take this long to notice that a change has taken one of its nodes away.
SUSPECT_SECONDS = 60
# By then nginx has connected to the server for a request that has passed.
CONNECT_SECONDS = 2


class Verdict(Enum):
    PASS = "pass"
    QUEUE_FULL = "queue_full"
    WAITED_TOO_LONG = "wait_timeout"
    SERVER_DOWN = "server_down"


@dataclass(frozen=True)
class Limits:
    queue: int
    wait_seconds: float
    drain_seconds: float


@dataclass(frozen=True)
class Server:
    """What a supervisor says of its server. The state is starting, open, failed or absent."""

    state: str = "absent"
    since: float = 0.0
    # How many requests it takes at once; 0 for any number.
    capacity: int = 0
    model: str = ""
    served_name: str = ""
    node: str = ""
    socket: str = ""
    failure: str = ""


@dataclass
class Holds:
    """Why clients are kept from the server. This outlives the scheduler's process."""

    # When each holder last renewed its hold.
    renewed: dict[str, float] = field(default_factory=dict)
    # When the first of these holds began.
    since: float = 0.0
    # When a change that may have harmed the server ended, until a server is trusted again.
    interrupted: float | None = None


class Traffic:
    def __init__(self, limits: Limits, holds: Holds) -> None:
        self.limits, self.holds = limits, holds
        self.server = Server()
        # Tickets, oldest first, with the time at which they arrived or passed.
        self.waiting: dict[str, float] = {}
        self.running: dict[str, float] = {}

    def arrive(self, ticket: str, now: float) -> None:
        self.waiting[ticket] = now

    def leave(self, ticket: str) -> None:
        """The request has ended, or its client has gone."""
        self.waiting.pop(ticket, None)
        self.running.pop(ticket, None)

    def hold(self, holder: str, now: float) -> None:
        if not self.holds.renewed:
            self.holds.since = now
        self.holds.renewed[holder] = now

    def release(self, holder: str, interrupted: bool, now: float) -> None:
        self.holds.renewed.pop(holder, None)
        if interrupted:
            self.holds.interrupted = now

    def trust(self) -> None:
        """A run has proven the server as it is now."""
        self.holds = Holds()

    def is_held(self) -> bool:
        return bool(self.holds.renewed) or self.holds.interrupted is not None

    def is_open(self) -> bool:
        return self.server.state == "open" and not self.is_held()

    def decide(self, now: float) -> dict[str, Verdict]:
        """The verdicts on the waiting requests that need wait no longer."""
        self.expire_holds(now)
        expected = self.is_held() or self.server.state in ("starting", "open")
        verdicts: dict[str, Verdict] = {}
        for place, (ticket, arrived) in enumerate(self.waiting.items()):
            if self.is_open() and not 0 < self.server.capacity <= len(self.running):
                verdicts[ticket] = Verdict.PASS
                self.running[ticket] = now
            elif not expected:
                verdicts[ticket] = Verdict.SERVER_DOWN
            elif now - arrived >= self.limits.wait_seconds:
                verdicts[ticket] = Verdict.WAITED_TOO_LONG
            elif place - len(verdicts) >= self.limits.queue:
                verdicts[ticket] = Verdict.QUEUE_FULL
        for ticket in verdicts:
            del self.waiting[ticket]
        return verdicts

    def expire_holds(self, now: float) -> None:
        server, holds = self.server, self.holds

        def lasts(moment: float, seconds_if_open: float) -> bool:
            if server.state == "open":
                return now < max(moment, server.since) + seconds_if_open
            return server.state == "starting" or now < moment + self.limits.wait_seconds

        holds.renewed = {name: at for name, at in holds.renewed.items() if lasts(at, HOLD_SECONDS)}
        if holds.interrupted is not None:
            proven_since = server.state == "open" and server.since > holds.interrupted
            if proven_since or not lasts(holds.interrupted, SUSPECT_SECONDS):
                holds.interrupted = None

    def in_flight(self, connections: int, now: float) -> int:
        """Checks the count against the server's connections.

        nginx may fail to report the end of a request, and a new scheduler has not seen the
        beginning of those that the last one passed.
        """
        connected = [ticket for ticket, at in self.running.items() if now - at > CONNECT_SECONDS]
        for ticket in connected[: max(0, len(connected) - connections)]:
            del self.running[ticket]
        return max(len(self.running), connections if self.server.state == "open" else 0)

    def worth_draining(self, connections: int, now: float) -> int:
        """How many requests a holder should still wait for."""
        in_flight = self.in_flight(connections, now)
        return in_flight if now - self.holds.since < self.limits.drain_seconds else 0
