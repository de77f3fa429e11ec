"""Starts strixup's own servers as an owner would by hand: with podman, and no supervisor."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from strixbench.rig import Rig
from strixlab import access, network
from strixlab.commands import Word, run
from strixlab.instance import Node

API = "http://127.0.0.1:8000/v1"
PROGRAM = Path(__file__).with_name("byhand_on_node.py")


def inside(node: Node, *command: Word) -> list[Word]:
    """A command of this machine, in the node's network."""
    return ["nsenter", f"--net={network.NAMESPACES / node.namespace}", *command]


@contextmanager
def services_stopped(rig: Rig, pattern: str) -> Iterator[None]:
    """`pattern` matches the services' names, after `strixup-`."""
    units = f"cd .config/systemd/user && systemctl --user {{}} strixup-{pattern}.service"
    _on_each(rig.lab.nodes(), units.format("stop"))
    yield
    _on_each(rig.lab.nodes(), units.format("start"))
    rig.strixup("status", rig.lab.cluster_file, "--wait")


def start(nodes: Sequence[Node], model: str, replacing: str = "") -> float:
    """The seconds until the model's first token. The first node is its head."""
    return float(
        _on_each(nodes, f"python3 - start '{model}' '{replacing}'", PROGRAM.read_text())[0]
    )


def remove(nodes: Sequence[Node], model: str) -> None:
    _on_each(nodes, f"python3 - remove '{model}'", PROGRAM.read_text())


def _on_each(nodes: Sequence[Node], command: str, stdin: str = "") -> list[str]:
    with ThreadPoolExecutor() as pool:
        return list(pool.map(lambda node: run(*access.login(node, command), stdin=stdin), nodes))
