"""`dnf` and `rpm`. A Fedora package brings its Debian counterparts, or stand-ins for its tools."""

import fcntl
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from standins.parts import Parts
from standins.tool import STAND_IN, fail, not_modelled

DATABASE = Path("/var/lib/rpm/installed")
APT = ("/usr/lib/lab/debian/apt-get", "-qq", "--yes")


@dataclass(frozen=True)
class Package:
    version: str
    debian: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()


PERFTEST = ("ib_send_bw", "ib_send_lat", "ib_write_bw", "ib_write_lat")
ROOTLESS = ("uidmap", "dbus-user-session")
AVAILABLE = {
    "crun": Package("1.21", ("crun",)),
    "distrobox": Package("1.8.1", ("distrobox",), requires=("podman",)),
    "ethtool": Package("6.15", tools=("ethtool",)),
    "fuse-overlayfs": Package("1.14", ("fuse-overlayfs",)),
    "infiniband-diags": Package("58.0", requires=("libibverbs",)),
    "iperf3": Package("3.18", ("iperf3",)),
    "iputils": Package("20240905", ("iputils-ping",)),
    "libibverbs": Package("58.0"),
    "libibverbs-utils": Package("58.0", (), ("ibv_devices", "ibv_devinfo"), ("libibverbs",)),
    "librdmacm-utils": Package("58.0", requires=("libibverbs",)),
    "opensm": Package("3.3.24", tools=("opensm",), requires=("rdma-core",)),
    "passt": Package("0^20250503", ("passt",)),
    "pciutils": Package("3.13.0", ("pciutils",)),
    "perftest": Package("25.01.0", tools=PERFTEST, requires=("libibverbs",)),
    "podman": Package("5.4.2", ("podman", *ROOTLESS), requires=("crun", "passt")),
    "rdma-core": Package("58.0"),
    "rsync": Package("3.4.1", ("rsync",)),
    "skopeo": Package("1.18.0", ("skopeo",)),
    "toolbox": Package("0.1.2", ("podman-toolbox",), requires=("podman", "skopeo")),
}
PREINSTALLED = {
    "NetworkManager": "1.52.1",
    "curl": "8.14.1",
    "firewalld": "2.3.1",
    "grubby": "8.40",
    "iproute": "6.15.0",
    "nftables": "1.1.3",
    "openssh-clients": "10.0p1",
    "openssh-server": "10.0p1",
    "python3": "3.13.5",
    "shadow-utils": "4.17.4",
    "sudo": "1.9.16",
}


def main(tool: str, arguments: list[str]) -> None:
    (_rpm if tool == "rpm" else _dnf)(arguments)


def _installed() -> dict[str, str]:
    parts = Parts.saved()
    added = DATABASE.read_text().split() if DATABASE.exists() else []
    return {
        **PREINSTALLED,
        **dict.fromkeys(("kernel", "kernel-core"), parts["kernel"]),
        **dict.fromkeys(("linux-firmware", "amd-gpu-firmware"), parts["gpu-firmware"]),
        **{name: AVAILABLE[name].version for name in added},
    }


def _rpm(arguments: list[str]) -> None:
    layout, names = "%{NAME}-%{VERSION}-%{RELEASE}.%{ARCH}\\n", []
    words = iter(arguments)
    for word in words:
        option, _, value = word.partition("=")
        if option in ("--qf", "--queryformat"):
            layout = value or next(words)
        elif not word.startswith("-"):
            names.append(word)
        elif word not in ("-q", "--query", "--quiet", "--whatprovides", "--"):
            not_modelled("rpm", arguments)

    installed, output = _installed(), ""
    for name in names:
        if name in installed:
            output += _format(layout, name, installed[name])
        elif "--whatprovides" in arguments:
            output += f"no package provides {name}\n"
        else:
            output += f"package {name} is not installed\n"
    print("" if "--quiet" in arguments else output, end="")
    sys.exit(sum(name not in installed for name in names))


def _format(layout: str, name: str, version: str) -> str:
    tags = {
        "NAME": name,
        "VERSION": version,
        "RELEASE": "200.fc43" if name.startswith("kernel") else "1.fc43",
        "ARCH": "noarch" if name.endswith("firmware") else "x86_64",
    }
    text = re.sub(r"%\{(\w+)\}", lambda tag: tags[tag[1].upper()], layout)
    return text.replace("\\n", "\n").replace("\\t", "\t")


def _dnf(arguments: list[str]) -> None:
    options = {word.partition("=")[0] for word in arguments if word.startswith("-")}
    known = {"-y", "--assumeyes", "-q", "--quiet", "--setopt", "--refresh"}
    words = [word for word in arguments if not word.startswith("-")]
    if options - known or words[:1] != ["install"]:
        not_modelled("dnf", arguments)
    if os.geteuid() != 0:
        fail("The requested operation requires superuser privileges.")

    print("Updating and loading repositories:\nRepositories loaded.", file=sys.stderr)
    installed = _installed()
    if unknown := [name for name in words[1:] if name not in AVAILABLE | installed]:
        lines = [f"No match for argument: {name}" for name in unknown]
        fail("\n".join(["Failed to resolve the transaction:", *lines]))
    names = sorted(_with_requirements(words[1:]) - installed.keys())
    if not names:
        print("Nothing to do.")
        return
    if not options & {"-y", "--assumeyes"}:
        fail("Is this ok [y/N]: Operation aborted by the user.")

    DATABASE.parent.mkdir(exist_ok=True)
    with DATABASE.open("a") as database:
        try:
            fcntl.flock(database, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            fail("Transaction failed: Failed to obtain rpm transaction lock.")
        _unpack([AVAILABLE[name] for name in names])
        for number, name in enumerate(names, 1):
            print(f"[{number}/{len(names)}] Installing {name}-0:{AVAILABLE[name].version}-1.fc43")
            database.write(f"{name}\n")
    print("Complete!")


def _with_requirements(names: Iterable[str]) -> set[str]:
    return {
        needed
        for name in names
        if name in AVAILABLE
        for needed in (name, *_with_requirements(AVAILABLE[name].requires))
    }


def _unpack(packages: list[Package]) -> None:
    if debian := [name for package in packages for name in package.debian]:
        environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        for action in (["update"], ["install", *debian]):
            subprocess.run([*APT, *action], env=environment, stdout=subprocess.DEVNULL, check=True)
    for tool in (tool for package in packages for tool in package.tools):
        Path("/usr/bin", tool).unlink(missing_ok=True)
        Path("/usr/bin", tool).symlink_to(STAND_IN)
        for unit in Path("/usr/lib/lab/units").glob(f"{tool}.service"):
            shutil.copy(unit, "/usr/lib/systemd/system")
            subprocess.run(["systemctl", "daemon-reload"], check=True)
