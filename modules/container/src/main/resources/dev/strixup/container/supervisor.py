"""Keeps any server of the OpenAI API serving with no controller: supervisor.py VERB

Such a server has no counters that strixup knows, so its work is judged from outside.
"""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from client import Client
from endpoint import Endpoint, runtime_folder
from engine import Config, Engine, Log
from verbs import obey

PID_FILE = runtime_folder() / f"{Path(__file__).parent.name}.pid"
BYTES_OF_PROGRESS = 64 << 20
# Hundredths of a second, in one second. An idle event loop takes less.
TICKS_OF_WORK = 5
PERCENT_OF_GPU_WORK = 10


class ContainerLog(Log):
    def read(self, line: str) -> list[str]:
        """The proxy says this for each probe until the server listens."""
        return [] if line.startswith("Failed to connect to remote host") else [line]

    def is_progress(self, line: str) -> bool:
        """A server that never gets ready may still log each probe."""
        return "/v1/" not in line

    def cause_of_hang(self, last_line: str) -> str:
        return "Check that the server listens on container.port, at 127.0.0.1 or 0.0.0.0."


def of_each_process(name: str) -> list[bytes]:
    """A file in /proc, for each process of this container."""
    found = []
    with suppress(OSError):
        own = os.readlink(f"/proc/{PID_FILE.read_text().strip()}/ns/pid")
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if os.readlink(process / "ns/pid") == own:
                    found.append((process / name).read_bytes())
    return found


def ticks() -> int:
    rows = [stat.rpartition(b")")[2].split() for stat in of_each_process("stat")]
    return sum(int(count) for row in rows for count in row[11:15])


def computes() -> bool:
    before = ticks()
    time.sleep(1)
    return ticks() - before >= TICKS_OF_WORK


def gpu_is_busy() -> bool:
    sysfs = Path(os.environ.get("STRIXUP_SYSFS", "/sys"))
    gauges = sysfs.glob("class/drm/card?/device/gpu_busy_percent")
    return any(int(gauge.read_text()) >= PERCENT_OF_GPU_WORK for gauge in gauges)


def has_clients(endpoint: Endpoint) -> bool:
    """The listening socket is in the container's network, so only connections show here."""
    return os.fsencode(f" {endpoint.socket()}\n") in Path("/proc/net/unix").read_bytes()


class AnyServer(Engine):
    program = "the container"
    log = ContainerLog
    signs_of_work = ()

    def own_task(self, config: Config) -> Client:
        self.client = Client(self, config)
        return self.client

    def progress(self) -> int:
        """Weights may be downloaded or read with no line logged."""
        rows = [io.split() for io in of_each_process("io")]
        return sum(int(row[1]) + int(row[3]) for row in rows) // BYTES_OF_PROGRESS

    def probe_options(self, endpoint: Endpoint, timeout: float) -> dict[str, object] | None:
        """A probe may wait behind long requests, or push a conversation out of the cache.

        So it is sent only if clients wait while nothing computes, or the other way round.
        """
        had_clients, computing = has_clients(endpoint), computes()
        if had_clients != has_clients(endpoint) and not self.client.unanswered:
            return None
        if had_clients:
            return None if computing or gpu_is_busy() else {}
        if computing or self.client.unanswered:
            return {}
        self.client.endpoint.listed(timeout)
        return None


if __name__ == "__main__":
    obey(sys.argv[1], AnyServer())
