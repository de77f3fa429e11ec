"""Boot Loader Specification entries, and `grubby` as Fedora 43 has it."""

import argparse
import os
import re
from pathlib import Path

from standins.tool import fail

ENTRIES = Path("/boot/loader/entries")
ENVIRONMENT = Path("/boot/grub2/grubenv")
DEFAULTS = Path("/etc/default/grub")
FOR_NEW_KERNELS = Path("/etc/kernel/cmdline")


def boot(release: str) -> str:
    """Returns the kernel's command line. A new kernel is first installed, as by an update."""
    machine = Path("/etc/machine-id").read_text().strip()
    ENTRIES.mkdir(mode=0o700, parents=True, exist_ok=True)
    for version in ("0-rescue", release):
        entry = ENTRIES / f"{machine}-{version}.conf"
        if not entry.exists():
            entry.write_text(
                f"title Fedora Linux ({version}) 43 (Workstation Edition)\n"
                f"version {version}\n"
                f"linux /vmlinuz-{version}\n"
                f"initrd /initramfs-{version}.img $tuned_initrd\n"
                f"options {FOR_NEW_KERNELS.read_text().strip()} $tuned_params\n"
            )
    ENVIRONMENT.parent.mkdir(mode=0o700, exist_ok=True)
    ENVIRONMENT.write_text(f"# GRUB Environment Block\nsaved_entry={entry.stem}\n")
    fields = _fields(entry)
    words = [word for word in fields["options"].split() if not word.startswith("$")]
    return " ".join([f"BOOT_IMAGE=(hd0,gpt2){fields['linux']}", *words])


def main(tool: str, arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog=tool)
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument("--info")
    action.add_argument("--update-kernel")
    action.add_argument("--default-kernel", action="store_true")
    action.add_argument("--default-index", action="store_true")
    parser.add_argument("--args", default="")
    parser.add_argument("--remove-args", default="")
    options = parser.parse_args(arguments)
    if os.geteuid() != 0:
        fail(f"grep: {ENVIRONMENT}: Permission denied")

    if options.info:
        for entry in _select(options.info):
            _print(entry)
    elif options.update_kernel:
        _update(options.update_kernel, options.remove_args.split(), options.args.split())
    elif options.default_kernel:
        print(f"/boot{_fields(_select('DEFAULT')[0])['linux']}")
    else:
        print(_entries().index(_select("DEFAULT")[0]))


def merge(words: list[str], remove: list[str], add: list[str]) -> list[str]:
    """An added word displaces every old one with its key: `pci=realloc` drops `pci=noaer`."""
    gone = {*remove, *(word.partition("=")[0] for word in add)}
    return [word for word in words if not {word, word.partition("=")[0]} & gone] + add


def _entries() -> list[Path]:
    def version(entry: Path) -> list[int]:
        return [int(number) for number in re.findall(r"\d+", _fields(entry)["version"])]

    return sorted(ENTRIES.glob("*.conf"), key=version, reverse=True)


def _fields(entry: Path) -> dict[str, str]:
    return dict(line.split(" ", 1) for line in entry.read_text().splitlines())


def _select(selector: str) -> list[Path]:
    def names(index: int, entry: Path) -> list[str]:
        default = ["DEFAULT"] if f"={entry.stem}\n" in ENVIRONMENT.read_text() else []
        fields = _fields(entry)
        return ["ALL", str(index), f"/boot{fields['linux']}", f"TITLE={fields['title']}", *default]

    chosen = [entry for index, entry in enumerate(_entries()) if selector in names(index, entry)]
    return chosen or fail(f"The param {selector} is incorrect")


def _print(entry: Path) -> None:
    fields = _fields(entry)
    words = fields["options"].split()
    print(f"index={_entries().index(entry)}")
    print(f'kernel="/boot{fields["linux"]}"')
    print(f'args="{" ".join(word for word in words if not word.startswith("root="))}"')
    for root in (word.removeprefix("root=") for word in words if word.startswith("root=")):
        print(f'root="{root}"')
    print(f'initrd="/boot{fields["initrd"]}"\ntitle="{fields["title"]}"\nid="{entry.stem}"')


def _update(selector: str, remove: list[str], add: list[str]) -> None:
    def edit(file: Path, pattern: str) -> None:
        def merged(found: re.Match[str]) -> str:
            return " ".join(merge(found[0].split(), remove, add))

        file.write_text(re.sub(pattern, merged, file.read_text(), flags=re.MULTILINE))

    for entry in _select(selector):
        edit(entry, r"(?<=^options ).+")
    if selector == "ALL":
        edit(DEFAULTS, r'(?<=^GRUB_CMDLINE_LINUX=")[^"]+')
        edit(FOR_NEW_KERNELS, r".+")
