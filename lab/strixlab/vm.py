"""Virtual machines: QEMU with a disk of its own, real GRUB and a real kernel."""

import os
from pathlib import Path

from strixlab import container, network, seed
from strixlab.commands import LAB, Word
from strixlab.instance import Node

SCRIPTS = LAB / "vm"


def create(node: Node, system: Path) -> None:
    seed.add(node, SCRIPTS / "files")
    container.install(
        node, system / "root", SCRIPTS / "write-disk", node.folder, system / "core.img"
    )


def prepare_boot(node: Node) -> list[Word]:
    """Plugs the node in, and returns the command that runs it until it halts."""
    network.plug_virtual_machine(node)
    command: list[Word] = [
        *("qemu-system-x86_64", "-nodefaults", "-display", "none", "-serial", "stdio"),
        *("-machine", "q35", "-m", "4G", *_accelerators()),
        *("-drive", f"file={node.folder}/disk.raw,format=raw,if=virtio,cache=unsafe"),
        *("-device", "virtio-rng-pci"),
    ]
    for link in network.LINKS:
        card = f"mac={link.mac(node)},host_mtu={link.mtu},romfile="
        command += [
            "-netdev",
            f"tap,id={link.bridge},ifname={link.port(node)},script=no,downscript=no",
        ]
        command += ["-device", f"virtio-net-pci,netdev={link.bridge},{card}"]
    return network.in_switch(node.lab, *command)


def _accelerators() -> list[str]:
    """/dev/kvm may exist without hardware behind it, and then cannot boot an ordinary guest."""
    flags = set(Path("/proc/cpuinfo").read_text().split())
    hardware = flags & {"vmx", "svm"} and os.access("/dev/kvm", os.W_OK)
    return ["-accel", "kvm", "-accel", "tcg"] if hardware else ["-accel", "tcg"]
