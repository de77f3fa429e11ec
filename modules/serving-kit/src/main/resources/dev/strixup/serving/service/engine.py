"""What an engine tells the supervisor. Its supervisor.py subclasses these two."""

from typing import TYPE_CHECKING, Any

from endpoint import Endpoint

if TYPE_CHECKING:
    from proof import Task

# The stage that serves. The others are checks, which end before it starts.
SERVER = "server"

Config = dict[str, Any]
Problem = dict[str, str]


class Log:
    """The engine's rules for the output of one container, and what they have found in it."""

    def __init__(self, stage: str, config: Config) -> None:
        self.stage, self.config = stage, config
        self.over_rdma = False
        # When the output last showed work that the server's counters may not, by time.monotonic.
        self.last_work = 0.0

    def read(self, line: str) -> list[str]:
        """Learns from a line, and gives the lines to pass on to the journal."""
        return [line]

    def is_progress(self, line: str) -> bool:
        """False for a line that repeats while nothing moves."""
        return True

    def is_harmless(self, line: str) -> bool:
        """Whether a line that names an exception is no sign of a fault."""
        return False

    def summary(self, line: str) -> str:
        """The line without what the engine puts before each."""
        return line

    def facts(self) -> dict[str, Any]:
        """What the head adds to its state."""
        return {}

    def fault(self, ended: bool) -> Problem:
        """Why the container must not be used, whatever its exit code; empty if it may be."""
        return {}

    def cause_of_hang(self, last_line: str) -> str:
        """What to try first if the output stops at this line."""
        return "The cause is not known."


class Engine:
    program: str
    log: type[Log]
    # The Prometheus series of which one changes whenever the server works. With none, /metrics
    # is not read, and probe_options alone tells a busy server from a hung one.
    signs_of_work: tuple[str, ...]
    proof_tokens: int

    def role(self, rank: int) -> str:
        """What a worker is called in its state."""
        return f"rank {rank}"

    def own_task(self, config: Config) -> "Task | None":
        """For a server that the usual requests do not suit."""
        return None

    def before_round(self) -> None:
        """Clears what a killed container may have left."""

    def progress(self) -> int:
        """Grows while the engine loads without logging a line or touching new memory."""
        return 0

    def needs_reset(self, stage: str, problem: Problem) -> bool:
        """Whether the config's reset command follows this failure. It always follows a hang."""
        return False

    def probe_options(self, endpoint: Endpoint, timeout: float) -> dict[str, object] | None:
        """What to add to a probe's request; None if a probe would cost an idle server's users."""
        return {}

    def cannot_chat(self, refusal: str) -> bool:
        """Whether the server refused a chat because its model only completes text."""
        return False
