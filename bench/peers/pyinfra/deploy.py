"""The end state of strixup's host, kernel and network modules, on Debian.

The inventory's `thorough` adds strixup's order of reboots and its link test.
"""

from io import StringIO

from pyinfra import host, inventory
from pyinfra.facts.hardware import Memory
from pyinfra.facts.server import Command
from pyinfra.operations import apt, files, server, systemd

import cluster

PACKAGES = [
    *("rdma-core", "ibverbs-utils", "ibverbs-providers", "rdmacm-utils", "perftest"),
    *("ethtool", "iperf3", "iproute2", "iputils-ping", "nftables"),
    *("podman", "crun", "skopeo", "podman-toolbox", "uidmap", "dbus-user-session"),
    *("openssh-client", "rsync", "curl", "python3"),
]


def kernel_arguments(visible_mib: int) -> str:
    """The GPU's share follows the RAM as sold, and stays below what Linux sees of it."""
    step = 2 ** (visible_mib.bit_length() - 1) // 8
    ram = (visible_mib + step - 1) // step * step
    gtt = ram - min(4096, ram // 4)
    while gtt > visible_mib - 256:
        gtt -= 2048
    return f"iommu=pt pci=realloc pcie_aspm=off amdgpu.gttsize={gtt} ttm.pages_limit={gtt * 256}"


system, release = host.get_fact(Command, '. /etc/os-release && echo "$ID $VERSION_ID"').split()
if system != "debian" or int(release) < 12:
    raise ValueError(f"{host.name} runs {system} {release}, not Debian 12 or later")

# In a file of its own, since strixup would put its comment back into a shared one.
files.put(
    name="Keep the node awake",
    src=StringIO("[Sleep]\nAllowSuspend=no\nAllowHibernation=no\n"),
    dest="/etc/systemd/sleep.conf.d/99-pyinfra.conf",
    mode="644",
    _sudo=True,
)

apt.packages(
    name="Install the packages", packages=PACKAGES, update=True, cache_time=3600, _sudo=True
)

groups = cluster.member_of(
    name="Give the user the device groups", groups=["render", "video", "rdma"], _sudo=True
)

for ids in ("subuid", "subgid"):
    cluster.shell_unless(
        name=f"Give the user a range in /etc/{ids}",
        test=f"grep -q ^{cluster.USER}: /etc/{ids}",
        command=f"usermod --add-{ids}s 524288-589823 {cluster.USER}",
        _sudo=True,
    )

cluster.shell_unless(
    name="Let the user's services linger",
    test=f"test -e /var/lib/systemd/linger/{cluster.USER}",
    command=f"loginctl enable-linger {cluster.USER}",
    _sudo=True,
)

# In a container even root cannot raise it.
if cluster.succeeds("prlimit --memlock=unlimited true", sudo=True):
    server.security_limit(
        name="Lift the memlock limit for logins",
        domain=cluster.USER,
        limit_type="-",
        item="memlock",
        value="unlimited",
        _sudo=True,
    )
    uid = host.get_fact(Command, "id -u")
    unit = files.put(
        name="Lift the memlock limit for the user's services",
        src=StringIO("[Service]\nLimitMEMLOCK=infinity\n"),
        dest=f"/etc/systemd/system/user@{uid}.service.d/99-strixup.conf",
        _sudo=True,
    )
    systemd.daemon_reload(name="Reload systemd", _if=unit.did_change, _sudo=True)

cluster.shell_unless(
    name="Make the node's key",
    test=f"test -s {cluster.KEY}",
    command=f"ssh-keygen -q -t ed25519 -N '' -f {cluster.KEY}",
)
cluster.publish_keys(name="Read the node's public keys")
cluster.pin_peers(name="Pin the peers' host keys, and tell ssh how to reach them", _sudo=True)
cluster.authorize_peers(name="Let the peers' keys in")

cluster.fabric_profile(name="Save and activate the fabric's profile", _sudo=True)

arguments = kernel_arguments(host.get_fact(Memory))
drop_in = files.put(
    name="Save the kernel arguments",
    src=StringIO(f'GRUB_CMDLINE_LINUX_DEFAULT="$GRUB_CMDLINE_LINUX_DEFAULT {arguments}"\n'),
    dest="/etc/default/grub.d/zz-strixup.cfg",
    create_remote_dir=False,
    _sudo=True,
)
server.shell(
    name="Rebuild the boot menu", commands="update-grub", _if=drop_in.did_change, _sudo=True
)

stale = arguments not in host.get_fact(Command, "cat /proc/cmdline")
goes_first = host.data.thorough and host.name == next(iter(inventory)).name

# pyinfra runs operations in an order that agrees with each host's own. So every host lists both.
for turn in (True, False) if host.data.thorough else (False,):
    cluster.reboot(
        name="Reboot if the groups or the kernel arguments are not live",
        _if=(lambda: stale or groups.did_change()) if turn == goes_first else (lambda: False),
        _sudo=True,
    )

cluster.reach_next_node(name="Send the next node a jumbo frame, and log in to it")
if goes_first:
    cluster.measure_link(name="Measure the link")
