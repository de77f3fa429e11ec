"""A node's power switch, and the process that starts the node again when it reboots."""

import sys

from strixlab import container, fairshare, network, vm
from strixlab.commands import own_module, wait_until
from strixlab.instance import Instance, Node
from strixlab.processes import Group


def on(node: Node) -> None:
    whole = Group.of(node.lab, node.name)
    if not whole.running():
        command = own_module("power", node.lab.name, node.number)
        Group.of(node.lab, node.name, "supervisor").start(command, node.lab.log(node.name))
        wait_until(whole.running, 30, f"{node.name} has not started")


def off(node: Node) -> None:
    network.cut(node)
    Group.of(node.lab, node.name).kill()
    network.unplug(node)


def _supervise(node: Node) -> None:
    fairshare.join(node.lab)
    machine = Group.of(node.lab, node.name, "machine")
    kind = vm if node.lab.shape().vm else container
    status = container.REBOOT_STATUS
    while status == container.REBOOT_STATUS:
        status = machine.start(kind.prepare_boot(node), node.lab.log(node.name)).wait()
        machine.kill()
        network.unplug(node)


if __name__ == "__main__":
    _supervise(Instance(sys.argv[1]).node(int(sys.argv[2])))
