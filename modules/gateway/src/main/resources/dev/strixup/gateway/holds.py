"""Why a run keeps clients away from a server. This outlives the scheduler's process."""

from dataclasses import dataclass, field, replace

from servers import Server

# A run that has vanished must not keep clients from a proven server for longer than this.
HOLD_SECONDS = 300
# A server may take this long to notice that a change has taken one of its nodes away.
SUSPECT_SECONDS = 60


@dataclass(frozen=True)
class Hold:
    """One holder's hold on one server.

    One without a holder marks a change that may have harmed the server, or has yet to start it.
    """

    holder: str
    server: int
    since: float
    renewed: float

    def lasts(self, server: Server, wait_seconds: float, now: float) -> bool:
        if server.state not in ("open", "unloaded"):
            return server.state == "starting" or now < self.renewed + wait_seconds
        if self.holder:
            return now < max(self.renewed, server.since) + HOLD_SECONDS
        return server.since <= self.renewed and now < self.renewed + SUSPECT_SECONDS


@dataclass
class Holds:
    all: list[Hold] = field(default_factory=list)

    def of(self, holder: str) -> list[Hold]:
        return [hold for hold in self.all if hold.holder == holder]

    def on(self, server: int) -> bool:
        return any(hold.server == server for hold in self.all)

    def hold(self, holder: str, servers: list[int], now: float) -> None:
        """A server's requests have been draining since the first hold on it began."""
        taken = [hold for hold in self.all if hold.holder]
        new = [
            Hold(holder, n, min((old.since for old in taken if old.server == n), default=now), now)
            for n in servers
        ]
        self.all = [hold for hold in self.all if hold.holder != holder] + new

    def expect(self, server: int, now: float) -> None:
        """Clients wait for a server that a change has yet to start."""
        self.all.append(Hold("", server, now, now))

    def release(self, holder: str, interrupted: bool, now: float) -> None:
        marks = [replace(hold, holder="", renewed=now) for hold in self.of(holder) if interrupted]
        self.all = [hold for hold in self.all if hold.holder != holder] + marks
