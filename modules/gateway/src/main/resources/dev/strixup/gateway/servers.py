"""What the scheduler knows of the servers: the cluster file's plan, and each supervisor's word."""

from dataclasses import dataclass, field

# The number of the one server of a cluster that has no `models`.
ONLY = 0


@dataclass(frozen=True)
class Limits:
    queue: int
    wait_seconds: float
    drain_seconds: float


@dataclass(frozen=True)
class Planned:
    """A server under `models`. It takes `bytes` on each of its nodes, and the first is its head."""

    model: str
    nodes: list[str]
    bytes: int
    on_demand: bool = False
    idle_seconds: float = 0
    # Whether a change has yet to stop it, or to start it. The two kinds never run at once.
    leaving: bool = False
    arriving: bool = False


@dataclass(frozen=True)
class Plan:
    """Empty for a cluster that has no `models`."""

    servers: dict[int, Planned] = field(default_factory=dict)
    room: dict[str, int] = field(default_factory=dict)

    def models(self) -> list[str]:
        staying = [server for server in self.servers.values() if not server.leaving]
        return list(dict.fromkeys(server.model for server in staying or self.servers.values()))

    def is_on_demand(self, number: int) -> bool:
        return number in self.servers and self.servers[number].on_demand

    def always_loaded(self) -> set[int]:
        return {number for number, server in self.servers.items() if not server.on_demand}

    def too_small(self, nodes: list[str], numbers: set[int]) -> list[str]:
        """Those of the nodes that have no room for all of these servers."""
        servers = [self.servers[number] for number in numbers]
        before = [server for server in servers if not server.arriving]
        after = [server for server in servers if not server.leaving]

        def peak(node: str) -> int:
            return max(sum(it.bytes for it in each if node in it.nodes) for each in (before, after))

        return [node for node in nodes if peak(node) > self.room.get(node, 0)]


@dataclass(frozen=True)
class Wish:
    """What a request says of the server that it needs."""

    model: str = ""
    # The same for all the turns of one conversation.
    conversation: str = ""
    # The server that has failed it already.
    avoid: int | None = None


@dataclass(frozen=True)
class Server:
    """What a supervisor lists. The state is starting, open, unloaded, failed or absent."""

    number: int = ONLY
    state: str = "absent"
    since: float = 0.0
    # How many requests it takes at once, or 0 for any number; and how many of those it works on.
    capacity: int = 0
    slots: int = 1
    model: str = ""
    served_name: str = ""
    node: str = ""
    socket: str = ""
    # The latest failure, even if it is over.
    failure: str = ""
    # The last order that it has read, whether it holds memory, and whether it has yet to be proven.
    order: str = ""
    has_memory: bool = False
    unproven: bool = False
    # Whether it runs settings that `tune` is trying. It is then never given a request.
    candidate: bool = False
    # Its place in the plan that it was started for.
    nodes: list[str] = field(default_factory=list)
    bytes: int = 0
    on_demand: bool = False

    def name(self) -> str:
        return self.served_name or self.model
