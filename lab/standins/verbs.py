"""`rdma`, `ibv_devices` and `ibv_devinfo`, which report what sysfs holds."""

import json
import os
from pathlib import Path

from standins import driver
from standins.sysfs import SYS, read
from standins.tool import fail, not_modelled

PHYSICAL = {"5: LinkUp": "LINK_UP", "3: Disabled": "DISABLED"}


def usable_devices() -> list[Path]:
    """libibverbs passes over a device whose node it cannot open, as in a container without it."""
    return [
        driver.DEVICES / read(verbs / "ibdev")
        for verbs in sorted(SYS.glob("class/infiniband_verbs/*"))
        if os.access(f"/dev/infiniband/{verbs.name}", os.R_OK | os.W_OK)
    ]


def state(device: Path) -> str:
    return read(device / "ports/1/state").split()[1]


def active_mtu(device: Path) -> int:
    frame = int(read(SYS / "class/net" / driver.interface_of(device) / "mtu"))
    fitting = [size for size in (256, 512, 1024, 2048, 4096) if size + 100 <= frame]
    return 4096 if driver.is_infiniband(device) else fitting[-1]


def main(tool: str, arguments: list[str]) -> None:
    match tool, arguments:
        case "rdma", ["link"] | ["link", "show"]:
            for link in _links():
                skip = ("ifindex", "ifname", "port", "netdev_index")
                pairs = "".join(f"{key} {value} " for key, value in link.items() if key not in skip)
                print(f"link {link['ifname']}/1 {pairs}")
        case "rdma", ["-j" | "--json", "link"] | ["-j" | "--json", "link", "show"]:
            print(json.dumps(_links(), separators=(",", ":")))
        case "ibv_devices", []:
            print("    device          \t   node GUID\n    ------          \t----------------")
            for device in usable_devices():
                print(f"    {device.name:<16}\t{read(device / 'node_guid').replace(':', '')}")
        case "ibv_devinfo", [] | ["-d", _] | ["-d", _, "-i", "1"]:
            if not usable_devices():
                fail("No IB devices found", 255)
            chosen = [
                device for device in usable_devices() if arguments[1:2] in ([], [device.name])
            ]
            if not chosen:
                fail(f"IB device '{arguments[1]}' wasn't found", 255)
            for device in chosen:
                _describe(device)
        case _:
            not_modelled(tool, arguments)


def _links() -> list[dict[str, object]]:
    links = []
    for index, device in enumerate(sorted(driver.DEVICES.iterdir())):
        port, interface = device / "ports/1", driver.interface_of(device)
        link: dict[str, object] = {"ifindex": index, "ifname": device.name, "port": 1}
        if driver.is_infiniband(device):
            link["subnet_prefix"] = "fe80:0000:0000:0000"
            link |= {name: int(read(port / name), 16) for name in ("lid", "sm_lid")}
            link["lmc"] = 0
        link["state"] = state(device)
        link["physical_state"] = PHYSICAL[read(port / "phys_state")]
        link["netdev"] = interface
        link["netdev_index"] = int(read(SYS / "class/net" / interface / "ifindex"))
        links.append(link)
    return links


def _describe(device: Path) -> None:
    port, mtu = device / "ports/1", active_mtu(device)
    iwarp = "RNIC" in read(device / "node_type")
    print(f"hca_id:\t{device.name}")
    print(f"\ttransport:\t\t\t{'iWARP (1)' if iwarp else 'InfiniBand (0)'}")
    print(f"\tfw_ver:\t\t\t\t{read(device / 'fw_ver')}")
    print(f"\tnode_guid:\t\t\t{read(device / 'node_guid')}")
    print(f"\tvendor_id:\t\t\t{read(device / 'device/vendor')}")
    print(f"\tvendor_part_id:\t\t\t{int(read(device / 'device/device'), 16)}")
    print("\tphys_port_cnt:\t\t\t1\n\t\tport:\t1")
    print(f"\t\t\tstate:\t\t\tPORT_{state(device)} ({read(port / 'state')[0]})")
    print("\t\t\tmax_mtu:\t\t4096 (5)")
    print(f"\t\t\tactive_mtu:\t\t{mtu} ({mtu.bit_length() - 8})")
    print(f"\t\t\tsm_lid:\t\t\t{int(read(port / 'sm_lid'), 16)}")
    print(f"\t\t\tport_lid:\t\t{int(read(port / 'lid'), 16)}")
    print(f"\t\t\tlink_layer:\t\t{read(port / 'link_layer')}\n")
