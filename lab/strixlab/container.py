"""Container nodes: systemd-nspawn on an overlay of the shared root."""

from pathlib import Path

from strixlab import network, seed
from strixlab.commands import LAB, Word, run
from strixlab.instance import Node

SCRIPTS = LAB / "container"
REBOOT_STATUS = 133


def create(node: Node, system: Path) -> None:
    seed.add(node, SCRIPTS / "files")
    install(node, system / "root")


def install(node: Node, root: Path, *then: Word) -> None:
    """Lays the node's seed over `root`, and runs `then` while the result is still mounted."""
    (node.folder / "lower").symlink_to(root)
    for name in ("upper", "work", "root", "home"):
        (node.folder / name).mkdir()
    run("unshare", "--mount", SCRIPTS / "machine", "install", node.folder, *then)


def prepare_boot(node: Node) -> list[Word]:
    """Plugs the node in, and returns the command that runs it until it halts or reboots."""
    network.plug_container(node)
    isolated = ["unshare", "--mount", "--cgroup", "--pid", "--fork", "--mount-proc"]
    return [*isolated, SCRIPTS / "machine", "run", node.folder, network.NAMESPACES / node.namespace]
