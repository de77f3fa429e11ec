"""`nmcli` on a node with InfiniBand, whose IP interface is a veth to the real NetworkManager.

The real nmcli judges an `infiniband` profile, which is then saved as a marked Ethernet profile.
"""

import os
import re
import subprocess
import sys

from standins.tool import fail, not_modelled

REAL = "/usr/bin/nmcli"
MARK = re.compile(r"^connection\.stable-id:( *)ipoib-(\w+)$", re.MULTILINE)
WRONG_TYPE = (
    "Error: Connection activation failed: No suitable device found for this connection "
    "(device is not compatible with the profile: mismatching connection type)."
)


def main(tool: str, arguments: list[str]) -> None:
    start = arguments.index("connection") + 1 if "connection" in arguments else len(arguments)
    match arguments[start:]:
        case ["add", *settings] if "infiniband" in settings:
            _real("--offline", "connection", "add", *settings)
            mode = ["infiniband.transport-mode", "datagram"]
            arguments = _as_ethernet([*arguments[: start + 1], *settings[:2], *mode, *settings[2:]])
        case ["modify", *_]:
            arguments = _as_ethernet(arguments)
        case ["up", *profile]:
            saved = _real("--terse", "connection", "show", *profile)
            if "connection.interface-name:ibp" in saved and not MARK.search(saved):
                fail(WRONG_TYPE, 4)
        case ["show", *_]:
            print(_as_infiniband(_real(*arguments)), end="")
            return
    if any(word.startswith("infiniband") for word in arguments):
        not_modelled(tool, arguments)
    os.execv(REAL, [REAL, *arguments])


def _real(*arguments: str) -> str:
    done = subprocess.run([REAL, *arguments], stdout=subprocess.PIPE, text=True)
    if done.returncode != 0:
        sys.exit(done.returncode)
    return done.stdout


def _as_ethernet(arguments: list[str]) -> list[str]:
    names = {
        "infiniband": "802-3-ethernet",
        "infiniband.mtu": "802-3-ethernet.mtu",
        "infiniband.transport-mode": "connection.stable-id",
        "datagram": "ipoib-datagram",
        "connected": "ipoib-connected",
    }
    return [names.get(word, word) for word in arguments]


def _as_infiniband(profile: str) -> str:
    if not MARK.search(profile):
        return profile
    profile = re.sub(r"(?m)^802-3-ethernet\.(?!mtu:).*\n", "", profile)
    return MARK.sub(r"infiniband.transport-mode:\1\2", profile).replace(
        "802-3-ethernet", "infiniband"
    )
