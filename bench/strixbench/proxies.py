"""The part that measures the gateway, beside LiteLLM's proxy and no proxy. It needs no nodes."""

import platform
import secrets
import statistics
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from strixbench import litellm, procfs
from strixbench.burst import Burst
from strixbench.figures import Figures, spread
from strixlab import gateway as rig
from strixlab import nginx
from strixlab.commands import LabError, own_module, say

KEY = f"sk-{secrets.token_hex(16)}"
DIRECT = "direct"
# As on a node, nginx keeps large bodies in files that are in memory.
IN_MEMORY = "/dev/shm"


@dataclass(frozen=True)
class Load:
    prompt_bytes: int
    streams: int
    # For the first token: how many bursts of one-token answers make a sample.
    bursts: int
    # For the rate: the length of each answer.
    tokens: int


LOADS = [
    Load(200, 1, bursts=30, tokens=2048),
    Load(200, 64, bursts=3, tokens=256),
    Load(4_000_000, 1, bursts=5, tokens=2048),
    Load(4_000_000, 64, bursts=1, tokens=256),
]


@dataclass(frozen=True)
class Contender:
    port: int
    processes: list[int]

    def first_token_millis(self, load: Load) -> float:
        burst = Burst(KEY, load.streams, load.prompt_bytes, tokens=1)
        streams = [stream for _ in range(load.bursts) for stream in burst.send_to(self.port)]
        self.settle()
        return 1000 * statistics.median(stream.first_token for stream in streams)

    def tokens_per_second(self, load: Load) -> float:
        streams = Burst(KEY, load.streams, load.prompt_bytes, load.tokens).send_to(self.port)
        self.settle()
        return load.streams * load.tokens / max(stream.end for stream in streams)

    def settle(self) -> None:
        """Work that a proxy does after its answers must not slow the next contender."""
        before = -1
        while before != (before := sum(map(_processor_ticks, self.processes))):
            time.sleep(0.1)

    def megabytes(self, field: str) -> float:
        return round(sum(procfs.megabytes(f"{pid}/status", field) for pid in self.processes), 1)


def gateway(runs: int) -> Figures:
    """the gateway beside LiteLLM's proxy and no proxy, over a mock engine"""
    with rig.running({"bench": KEY}, IN_MEMORY) as running:
        contenders = _start(running)
        proxies = {name: each for name, each in contenders.items() if name != DIRECT}
        for contender in contenders.values():
            contender.first_token_millis(LOADS[0])
        memory = {name: {"idle": each.megabytes("VmRSS")} for name, each in proxies.items()}
        loads = [_measure(contenders, load, runs) for load in LOADS]
        for name, each in proxies.items():
            memory[name]["peak"] = each.megabytes("VmHWM")
    banner = subprocess.run([nginx.program(), "-v"], capture_output=True, text=True).stderr
    versions = {
        "nginx": banner.strip().rpartition("/")[2],
        "litellm": litellm.VERSION,
        "python": platform.python_version(),
    }
    return {"loads": loads, "rssMegabytes": memory, "versions": versions}


def _start(running: rig.Gateway) -> dict[str, Contender]:
    engine_port = rig.free_port()
    engine = running.start(*own_module("mockengine", running.engine_socket, engine_port))
    _await_port(running, engine, engine_port)
    peer_port = rig.free_port()
    peer = running.start(*litellm.command(running.folder, peer_port, engine_port, KEY))
    _await_port(running, peer, peer_port)
    ours = [*_family(running.nginx.pid), running.scheduler.pid]
    return {
        DIRECT: Contender(engine_port, []),
        "strixup": Contender(running.port, ours),
        "LiteLLM": Contender(peer_port, list(_family(peer.pid))),
    }


def _await_port(running: rig.Gateway, process: subprocess.Popen[bytes], port: int) -> None:
    failure = f"nothing listens on port {port}"
    rig.soon(lambda: process.poll() is not None or rig.is_listening(port), failure, seconds=180)
    if process.returncode is not None:
        raise LabError(f"{failure}:\n{running.log.read_text()}")


def _measure(contenders: dict[str, Contender], load: Load, runs: int) -> Figures:
    """The contenders take turns, and another goes first each round."""
    say(f"{load.streams} at once, with prompts of {load.prompt_bytes:,} bytes")
    names = list(contenders)
    first: dict[str, list[float]] = {name: [] for name in names}
    rate: dict[str, list[float]] = {name: [] for name in names}
    for contender in contenders.values():
        contender.first_token_millis(load)
    for number in range(runs):
        for turn in range(len(names)):
            name = names[(number + turn) % len(names)]
            first[name].append(contenders[name].first_token_millis(load))
            rate[name].append(contenders[name].tokens_per_second(load))
    return {
        "promptBytes": load.prompt_bytes,
        "streams": load.streams,
        "firstTokenMillis": {name: spread(first[name]) for name in names},
        "addedMillis": {
            name: spread([own - bare for own, bare in zip(first[name], first[DIRECT], strict=True)])
            for name in names
            if name != DIRECT
        },
        "tokensPerSecond": {name: spread(rate[name]) for name in names},
    }


def _family(pid: int) -> Iterator[int]:
    yield pid
    for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
        yield from _family(int(child))


def _processor_ticks(pid: int) -> int:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return int(user) + int(system)
