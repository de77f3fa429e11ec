"""A /sys that has the dressed hardware, and the kernel's own entries for all that is real."""

import os
import shutil
import stat
import subprocess
from collections.abc import Mapping
from pathlib import Path

SYS = Path("/sys")
REAL = Path("/run/lab/sys")
VIRTUAL_NET = SYS / "devices/virtual/net"


def cover() -> None:
    """Every link stays within /sys, so that the tree is whole inside a container too."""
    _mount("-o", "remount,bind,rw", SYS)
    for name in ("bus", "class", "devices", "kernel", "module"):
        (SYS / name).mkdir(exist_ok=True)
        _mount("-t", "tmpfs", "-o", "mode=755", "tmpfs", SYS / name)
    # NetworkManager waits for udev, which does not run here, unless /sys is read-only.
    _mount("-o", "remount,bind,ro", SYS)
    for name in ("devices/virtual", "devices/system"):
        (SYS / name).mkdir()
        _mount("--bind", REAL / name, SYS / name)
    link(SYS / "class/net/lo", VIRTUAL_NET / "lo")
    (SYS / "kernel/debug").mkdir(mode=0o700)
    (SYS / "class/infiniband").mkdir()


def read(file: Path) -> str:
    return file.read_text().strip()


def write(folder: Path, attributes: Mapping[str, object]) -> None:
    for name, value in attributes.items():
        file = folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        # A reader sees the old value or the new one, as with the kernel's files.
        draft = file.with_name(f".{file.name}")
        draft.write_text(f"{value}\n")
        draft.replace(file)


def link(name: Path, target: Path) -> None:
    name.parent.mkdir(parents=True, exist_ok=True)
    name.symlink_to(os.path.relpath(target, name.parent))


def register(device: Path, kind: str, name: str) -> Path:
    """Gives a device a child of some class, such as net or drm."""
    child = device / kind / name
    link(child / "device", device)
    link(SYS / "class" / kind / name, child)
    return child


def bus_device(device: Path, bus: str, driver: str) -> Path:
    link(device / "driver", SYS / "bus" / bus / "drivers" / driver)
    link(device / "subsystem", SYS / "bus" / bus)
    link(SYS / "bus" / bus / "devices" / device.name, device)
    link(SYS / "bus" / bus / "drivers" / driver / device.name, device)
    (SYS / "module" / driver.replace("-", "_")).mkdir(exist_ok=True)
    return device


def pci_device(address: str, ids: str, kind: int, driver: str) -> Path:
    vendor, product = ids.split(":")
    device = bus_device(SYS / "devices/pci0000:00" / address, "pci", driver)
    uevent = f"DRIVER={driver}\nPCI_CLASS={kind:X}\nPCI_ID={ids.upper()}\nPCI_SLOT_NAME={address}"
    identity = {"vendor": f"0x{vendor}", "device": f"0x{product}", "class": f"0x{kind:06x}"}
    write(device, {**identity, "uevent": uevent})
    return device


def interface(device: Path, name: str, attributes: Mapping[str, object]) -> None:
    """Hangs a real veth under a device; what is not given here stays live."""
    folder = register(device, "net", name)
    write(folder, attributes)
    for real in (VIRTUAL_NET / name).iterdir():
        if not (folder / real.name).exists():
            link(folder / real.name, real)


def device_node(path: str, mode: int, group: str = "root") -> None:
    """It leads to /dev/null, but who may open it is for the real kernel to decide."""
    Path(path).parent.mkdir(exist_ok=True)
    os.mknod(path, stat.S_IFCHR, os.makedev(1, 3))
    os.chmod(path, mode)
    shutil.chown(path, group=group)


def _mount(*arguments: str | Path) -> None:
    subprocess.run(["mount", *arguments], check=True)
