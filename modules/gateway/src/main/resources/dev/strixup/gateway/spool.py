"""Keeps requests' bodies from filling the runtime folder, which podman and the supervisors need."""

import shutil
from pathlib import Path

# nginx.conf has the same limit. A body of unknown length may reach it.
LARGEST_BODY = 128 << 20
# Even on all of nginx's connections at once, bodies of this size fit in what is kept free.
SMALL_BODY = 64 << 10
KEPT_FREE = 512 << 20
# nginx may fail to report the end of an upload that its client has given up.
UPLOAD_SECONDS = 600


class Spool:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # The size of each body that is still arriving, and when it was accepted, by ticket.
        self.arriving: dict[str, tuple[int, float]] = {}

    def accepts(self, ticket: str, length: str, now: float) -> bool:
        """`length` is a number of bytes, a transfer encoding, or empty if there is no body."""
        size = int(length) if length.isdecimal() else LARGEST_BODY
        if not length or size <= SMALL_BODY:
            return True
        self.arriving = {k: it for k, it in self.arriving.items() if now < it[1] + UPLOAD_SECONDS}
        promised = sum(size for size, _ in self.arriving.values())
        usage = shutil.disk_usage(self.folder)
        if usage.free - promised - size < min(KEPT_FREE, usage.total // 4):
            return False
        self.arriving[ticket] = (size, now)
        return True

    def forget(self, ticket: str) -> None:
        """The body has arrived, or never will."""
        self.arriving.pop(ticket, None)
