"""RDMA devices in sysfs: their ports follow the cable, and their GIDs the interface's addresses.

`rdma-driver` is the service that keeps them so. `opensm` announces itself over the real cable.
"""

import fcntl
import ipaddress
import json
import os
import select
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from standins import sysfs
from standins.parts import Parts
from standins.sysfs import SYS
from standins.tool import fail

DEVICES = SYS / "class/infiniband"
EMPTY_GID = ":".join(["0000"] * 8)
GID_SLOTS = 8
EXPERIMENTAL_ETHERTYPE = 0x88B5
LINK_AND_ADDRESS_EVENTS = 0x11
# An InfiniBand port stays active once a subnet manager has seen it.
MANAGED = Path("/run/lab/subnet-managed")


def attach(card: Path, kind: str) -> None:
    bus, function = int(card.name[5:7], 16), card.name[-1]
    name = {
        "roce": f"rocep{bus}s0f{function}",
        "iwarp": f"iwp{bus}s0f{function}",
        "infiniband": f"ibp{bus}s0",
    }[kind]
    device = sysfs.register(card, "infiniband", name)
    infiniband = kind == "infiniband"
    identity = {
        "node_type": "4: RNIC" if kind == "iwarp" else "1: CA",
        "node_guid": f"0277:00ff:fe00:{bus:02x}0{function}",
        "fw_ver": "2.42.5000" if infiniband else "1.72",
        "ports/1/link_layer": "InfiniBand" if infiniband else "Ethernet",
        "ports/1/rate": "56 Gb/sec (4X FDR)" if infiniband else "100 Gb/sec (4X EDR)",
    }
    sysfs.write(device, identity)
    verbs = f"uverbs{function}"
    sysfs.write(sysfs.register(card, "infiniband_verbs", verbs), {"ibdev": name})
    for node in (f"/dev/infiniband/{verbs}", "/dev/infiniband/rdma_cm"):
        if not os.path.exists(node):
            sysfs.device_node(node, 0o666)
    _refresh()


def detach(card: Path) -> None:
    for kind in ("infiniband", "infiniband_verbs"):
        for child in (card / kind).iterdir():
            (SYS / "class" / kind / child.name).unlink()
        shutil.rmtree(card / kind)


def mode(card: Path) -> str | None:
    for device in card.glob("infiniband/*"):
        return "iwarp" if "RNIC" in sysfs.read(device / "node_type") else "roce"
    return None


def interface_of(device: Path) -> str:
    return next((device / "device/net").iterdir()).name


def is_infiniband(device: Path) -> bool:
    return sysfs.read(device / "ports/1/link_layer") == "InfiniBand"


def main(tool: str, _arguments: list[str]) -> None:
    if tool == "opensm":
        _manage_subnet()
    events = socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, socket.NETLINK_ROUTE)
    events.bind((0, LINK_AND_ADDRESS_EVENTS))
    beacons = socket.socket(
        socket.AF_PACKET, socket.SOCK_DGRAM, socket.htons(EXPERIMENTAL_ETHERTYPE)
    )
    while True:
        _refresh()
        for ready in select.select([events] if MANAGED.exists() else [events, beacons], [], [])[0]:
            ready.recv(1 << 16)
            if ready is beacons:
                MANAGED.touch()


def _manage_subnet() -> None:
    ports = [interface_of(device) for device in DEVICES.iterdir() if is_infiniband(device)]
    if not ports:
        fail("Error: Could not get port guid\nExiting SM")
    print("Entering MASTER state", flush=True)
    cable = socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM)
    while True:
        for name in ("lo", *ports):
            with suppress(OSError):
                cable.sendto(b"subnet manager", (name, EXPERIMENTAL_ETHERTYPE, 0, 0, b"\xff" * 6))
        time.sleep(0.5)


def _refresh() -> None:
    with open("/run/lab/driver.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        links = json.loads(subprocess.check_output(["ip", "-json", "address"]))
        for device in DEVICES.iterdir():
            link = next(link for link in links if link["ifname"] == interface_of(device))
            (_refresh_infiniband if is_infiniband(device) else _refresh_ethernet)(device, link)


def _refresh_infiniband(device: Path, link: dict[str, Any]) -> None:
    active = MANAGED.exists()
    port = {
        "state": "4: ACTIVE" if active else "2: INIT",
        "phys_state": "5: LinkUp",
        "lid": hex(Parts.live().number("slot") if active else 0),
        "sm_lid": hex(int(active)),
        "gids/0": f"fe80:0000:0000:0000:{sysfs.read(device / 'node_guid')}",
        "gid_attrs/types/0": "IB/RoCE v1",
    }
    sysfs.write(device / "ports/1", port)
    # IP over InfiniBand has no carrier until then, though the cable is in.
    carrier = {"carrier": int(active), "operstate": "up" if active else "down"}
    sysfs.write(SYS / "class/net" / link["ifname"], carrier)


def _refresh_ethernet(device: Path, link: dict[str, Any]) -> None:
    up = "LOWER_UP" in link["flags"]
    port: dict[str, object] = {
        "state": "4: ACTIVE" if up else "1: DOWN",
        "phys_state": "5: LinkUp" if up else "3: Disabled",
        "lid": "0x1",
        "sm_lid": "0x0",
    }
    gids = {0: f"fe80:0000:0000:0000:{sysfs.read(device / 'node_guid')}"}
    # Slots are reused as addresses come and go, so the index differs from node to node.
    first = 1 + (Parts.live().number("slot") - 1) % 3
    addresses = [entry["local"] for entry in link["addr_info"] if entry["family"] == "inet"]
    for slot, address in enumerate(addresses, first):
        packed = int(ipaddress.IPv4Address(address))
        gids[slot] = f"{EMPTY_GID[:24]}:ffff:{packed >> 16:04x}:{packed & 0xFFFF:04x}"
    for slot in range(GID_SLOTS):
        if slot in gids:
            port[f"gid_attrs/types/{slot}"] = "RoCE v2"
            port[f"gid_attrs/ndevs/{slot}"] = link["ifname"]
        else:
            # The kernel lists these too, but reading one fails.
            for kind in ("types", "ndevs"):
                attribute = device / f"ports/1/gid_attrs/{kind}/{slot}"
                attribute.unlink(missing_ok=True)
                sysfs.link(attribute, attribute.with_name("empty"))
        port[f"gids/{slot}"] = gids.get(slot, EMPTY_GID)
    sysfs.write(device / "ports/1", port)
