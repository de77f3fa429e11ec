"""Reads and compares end states with plain commands, so that no tool's word is taken."""

import re
from collections.abc import Mapping
from pathlib import Path

from strixlab import access
from strixlab.commands import LabError, run
from strixlab.instance import Instance

State = frozenset[str]
"""Lines of "node aspect: fact"."""

READER = Path(__file__).with_name("end-state.sh")
KEY = re.compile(r"ssh-ed25519 AAAA\S+")

# Any write, even of the same bytes, moves a file's change time.
FOOTPRINT = (
    "cat /proc/sys/kernel/random/boot_id; "
    "sudo find /etc /boot ~/.ssh /var/lib/dpkg/status /var/lib/strixup /var/lib/systemd/linger"
    " -printf '%p: %C@\\n'"
)

DAMAGE = {
    "mtu": "sudo ip link set fab0 mtu 1500",
    "lingering": "sudo loginctl disable-linger $USER",
    "saved groups": "sudo gpasswd --delete $USER video",
    "authorized keys": "sed -i /^from=/d .ssh/authorized_keys",
    "saved kernel arguments": "sudo sed -i s/iommu=pt// /boot/grub/grub.cfg",
}


def read(lab: Instance) -> State:
    nodes = lab.nodes()
    reports = {}
    for node in nodes:
        reader = access.login(node, f"bash -s 192.168.100.{node.number % len(nodes) + 1}")
        reports[node.name] = run(*reader, stdin=READER.read_text())
    return parse(reports)


def parse(reports: Mapping[str, str]) -> State:
    """Keys are new in every lab, so each is replaced by whose it is."""
    lines = [f"{node} {line}" for node, text in reports.items() for line in text.splitlines()]
    owners = {
        fact: f"<{aspect}>"
        for aspect, _, fact in (line.partition(": ") for line in lines)
        if aspect.endswith((" user key", " host key"))
    }
    return frozenset(KEY.sub(lambda key: owners.get(key[0], "<other key>"), x) for x in lines)


def footprint(lab: Instance) -> State:
    """Stays the same for as long as nothing on the nodes is set up anew."""
    return parse({node.name: run(*access.login(node, FOOTPRINT)) for node in lab.nodes()})


def require_same(expected: State, found: State, failure: str) -> None:
    lines = [f"{'+' if line in found else '-'} {line}" for line in sorted(expected ^ found)]
    if lines:
        raise LabError("\n".join([f"{failure}:", *lines]))


def require_connected(lab: Instance) -> None:
    """For nodes that have no peer's result to be compared with."""
    proofs = {f"{n.name} {proof}: yes" for n in lab.nodes() for proof in ("jumbo ping", "login")}
    require_same(frozenset(proofs), read(lab) & proofs, "the nodes do not all reach the next")


def prove_reader(lab: Instance, sound: State) -> None:
    """Damages the first node, and fails unless the reader sees each piece of the damage."""
    node = lab.node(1)
    run(*access.login(node, " && ".join(DAMAGE.values())))
    seen = {line.partition(": ")[0] for line in sound ^ read(lab)}
    missed = [aspect for aspect in DAMAGE if f"{node.name} {aspect}" not in seen]
    if missed:
        raise LabError(f"the end-state reader is blind to damage to: {', '.join(missed)}")
