"""Debian's nginx, unpacked into the cache, so that this machine gets no service."""

import platform
from pathlib import Path

from strixlab import prerequisites
from strixlab.cache import cached
from strixlab.commands import run


def program() -> Path:
    """The libraries that it needs are those of apt, grep and OpenSSL."""
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    return cached("nginx", [system], _unpack) / "usr/sbin/nginx"


def _unpack(folder: Path) -> None:
    # This fetches the package lists if there are none.
    prerequisites.debian_mirror()
    run("env", "--chdir", folder, "apt-get", "download", "nginx")
    run("dpkg-deb", "--extract", *folder.glob("*.deb"), folder)
