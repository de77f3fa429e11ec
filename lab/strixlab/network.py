"""Two bridges, management and fabric, in a namespace that has no way out."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from strixlab.commands import LabError, Word, run
from strixlab.instance import GATEWAY, Instance, Node

NAMESPACES = Path("/run/netns")


@dataclass(frozen=True)
class Link:
    interface: str
    bridge: str
    mtu: int
    index: int

    def port(self, node: Node) -> str:
        """The switch's end of this node's cable."""
        return f"{node.name}-{self.interface}"

    def mac(self, node: Node) -> str:
        return f"02:77:00:00:{self.index:02x}:{node.number:02x}"


LINKS = (Link("mgmt0", "management", 1500, 0), Link("fab0", "fabric", 9000, 1))


def in_switch(lab: Instance, *command: Word) -> list[Word]:
    return ["nsenter", f"--net={NAMESPACES / lab.switch}", *command]


def create(lab: Instance) -> None:
    run("ip", "netns", "add", lab.switch)
    lines = ["link set lo up"]
    for link in LINKS:
        # A bridge without an address of its own changes it whenever a node is unplugged.
        mac = f"02:77:00:00:{link.index:02x}:ff"
        lines.append(f"link add {link.bridge} address {mac} mtu {link.mtu} up type bridge")
    _configure(lab, [*lines, f"address add {GATEWAY}/24 dev management"])
    # A router with no routes answers "unreachable" at once, where a mere host would stay silent.
    run(*in_switch(lab, "tee", "/proc/sys/net/ipv4/ip_forward"), stdin="1")


def remove(lab: Instance) -> None:
    for namespace in [*NAMESPACES.glob(f"{lab.switch}.*"), *NAMESPACES.glob(lab.switch)]:
        run("ip", "netns", "delete", namespace.name)


def plug_container(node: Node) -> None:
    """Makes a new namespace, so that no address, MTU or firewall rule outlives a reboot."""
    run("ip", "netns", "add", node.namespace)
    for link in LINKS:
        peer = f"peer name {link.interface} address {link.mac(node)} netns {node.namespace}"
        _configure(node.lab, [f"link add {link.port(node)} type veth {peer}", _attach(link, node)])


def plug_virtual_machine(node: Node) -> None:
    for link in LINKS:
        _configure(node.lab, [f"tuntap add {link.port(node)} mode tap", _attach(link, node)])


def unplug(node: Node) -> None:
    _configure(node.lab, [f"link delete {port}" for port in _ports(node)])
    if (NAMESPACES / node.namespace).exists():
        run("ip", "netns", "delete", node.namespace)


def cut(node: Node) -> None:
    """Silences a node: its peers get no goodbye from what happens to it next."""
    # A node that is just rebooting may unplug itself meanwhile, which is as good.
    with suppress(LabError):
        _configure(node.lab, [f"link set {port} down" for port in _ports(node)])


def _ports(node: Node) -> list[str]:
    present = run("ip", "-netns", node.lab.switch, "-brief", "link")
    return [link.port(node) for link in LINKS if link.port(node) in present]


def _attach(link: Link, node: Node) -> str:
    return f"link set {link.port(node)} mtu {link.mtu} master {link.bridge} up"


def _configure(lab: Instance, lines: list[str]) -> None:
    run("ip", "-netns", lab.switch, "-batch", "-", stdin="".join(f"{line}\n" for line in lines))
