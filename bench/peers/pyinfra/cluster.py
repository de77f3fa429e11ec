"""Operations that pyinfra lacks. Each reads its facts when its turn comes, in one command."""

import time
from collections.abc import Iterator
from io import StringIO

from pyinfra import host, inventory
from pyinfra.api import FunctionCommand, Host, OperationError, State, operation
from pyinfra.facts.server import Command
from pyinfra.operations import files

USER = "ops"
MTU = 9000
BOOT_ID = "cat /proc/sys/kernel/random/boot_id"

# Names are strixup's, so that all three tools can take turns on the same nodes.
KEY = ".ssh/strixup_ed25519"
KNOWN_HOSTS = "/etc/ssh/strixup_known_hosts"
SSH_CONFIG = "/etc/ssh/ssh_config.d/40-strixup.conf"
PROFILE = "strixup-fabric"
HEADING = "# Written by strixup, which replaces any edits.\n"

PEER = """\
Match host {address} localuser {user}
  User {user}
  Port 22
  IdentityFile ~/{key}
  HostKeyAlias strixup-{address}
  UserKnownHostsFile {known_hosts}
  StrictHostKeyChecking yes
  UpdateHostKeys no
"""

Commands = Iterator[object]


def succeeds(command: str, sudo: bool = False) -> bool:
    answer = host.get_fact(Command, f"({command}) >/dev/null 2>&1; echo $?", _sudo=sudo)
    return bool(answer == "0")


@operation()
def shell_unless(test: str, command: str) -> Commands:
    if not succeeds(test):
        yield command


@operation()
def member_of(groups: list[str]) -> Commands:
    """`server.user` would read every account, group and last login to learn the same."""
    if not set(groups) <= set(host.get_fact(Command, f"id -nG {USER}").split()):
        yield f"usermod -aG {','.join(groups)} {USER}"


@operation()
def publish_keys() -> Commands:
    """All hosts finish one operation before any begins the next, which may so use these."""
    keys = host.get_fact(Command, f"cut -d' ' -f1,2 {KEY}.pub /etc/ssh/ssh_host_ed25519_key.pub")
    host.data.user_key, host.data.host_key = keys.splitlines()
    yield from ()


@operation()
def pin_peers() -> Commands:
    pins, config = HEADING, HEADING
    for peer in _peers():
        address = peer.data.fabric_address
        pins += f"strixup-{address} {peer.data.host_key}\n"
        config += PEER.format(address=address, user=USER, key=KEY, known_hosts=KNOWN_HOSTS)
    for path, text in ((KNOWN_HOSTS, pins), (SSH_CONFIG, config)):
        yield from files.put._inner(StringIO(text), path, mode="644", create_remote_dir=False)


@operation()
def authorize_peers() -> Commands:
    present = host.get_fact(Command, "cat .ssh/authorized_keys").splitlines()
    for peer in _peers():
        line = f'from="{peer.data.fabric_address}" {peer.data.user_key} strixup-peer'
        if line not in present:
            yield f"echo '{line}' >>.ssh/authorized_keys"


@operation()
def fabric_profile() -> Commands:
    wanted = {
        "connection.interface-name": "fab0",
        "connection.autoconnect": "yes",
        "connection.autoconnect-priority": "100",
        "connection.zone": "trusted",
        "802-3-ethernet.mtu": str(MTU),
        "ipv4.method": "manual",
        "ipv4.addresses": f"{host.data.fabric_address}/{30 if len(inventory) <= 2 else 24}",
        "ipv4.never-default": "yes",
        "ipv6.method": "disabled",
    }
    saved = host.get_fact(Command, f"nmcli --terse connection show id {PROFILE} || true") or ""
    if not {f"{name}:{value}" for name, value in wanted.items()} <= set(saved.splitlines()):
        verb = "modify id" if saved else "add type ethernet con-name"
        settings = " ".join(f"{name} {value}" for name, value in wanted.items())
        yield f"nmcli connection {verb} {PROFILE} {settings}"
        yield f"nmcli connection up id {PROFILE}"


@operation(is_idempotent=False)
def reboot() -> Commands:
    """`server.reboot` sleeps first, and goes by the uptime, which in a container is the host's."""
    before = host.get_fact(Command, BOOT_ID)

    def reconnect(state: State, host: Host) -> None:
        deadline = time.monotonic() + 300
        while time.monotonic() < deadline:
            host.disconnect()
            time.sleep(0.25)
            host.connect(show_errors=False)
            if host.connected:
                ok, output = host.run_shell_command(BOOT_ID)
                if ok and output.stdout != before:
                    return
        raise OperationError("The node has not come back")

    yield "systemd-run --on-active=0.1 --timer-property=AccuracySec=1ms systemctl reboot"
    yield FunctionCommand(reconnect, (), {})


@operation()
def reach_next_node() -> Commands:
    following = _following()
    address = following.data.fabric_address
    ping = f"ping -nq -c 1 -w 10 -M do -s {MTU - 28} {address}"
    if not succeeds(f"{ping} && ssh -n -o BatchMode=yes {address} true"):
        raise OperationError(f"{following.name} is out of reach over the fabric")
    yield from ()


@operation(is_idempotent=False)
def measure_link() -> Commands:
    address = _following().data.fabric_address
    yield (
        f"ssh -n {address} iperf3 --server --one-off --daemon"
        f" && ping -nq -c 10 -i 0.01 {address} && iperf3 --client {address} --time 1"
    )


def _following() -> Host:
    nodes = list(inventory)
    return nodes[([node.name for node in nodes].index(host.name) + 1) % len(nodes)]


def _peers() -> list[Host]:
    return [node for node in inventory if node.name != host.name]
