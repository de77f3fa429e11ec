"""The other end of links.py. It prints this node's listings, and saves the orders that it reads."""

import json
import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from select import select

RUNTIME = Path(os.environ.get("XDG_RUNTIME_DIR", f"/run/user/{os.getuid()}"), "strixup")
TICK, SECONDS_BETWEEN_SIGNS_OF_LIFE = 0.03, 1


def listings() -> str:
    found = []
    for file in sorted(RUNTIME.glob("servers/*.json")):
        with suppress(OSError):
            found.append(file.read_text())
    return f"listings [{','.join(found)}]"


def save(orders: dict[str, str]) -> None:
    folder = RUNTIME / "orders"
    folder.mkdir(parents=True, exist_ok=True)
    for file in folder.iterdir():
        if file.name not in orders:
            file.unlink()
    for number, order in orders.items():
        (folder / "draft").write_text(order)
        (folder / "draft").replace(folder / number)


def main() -> None:
    told, told_at, unread = "", 0.0, b""
    while True:
        if select([sys.stdin], [], [], TICK)[0]:
            if not (received := os.read(sys.stdin.fileno(), 1 << 16)):
                return
            *lines, unread = (unread + received).split(b"\n")
            for line in lines[-1:]:
                save(json.loads(line))
        now = listings()
        if now != told or time.monotonic() - told_at >= SECONDS_BETWEEN_SIGNS_OF_LIFE:
            told, told_at = now, time.monotonic()
            print(f"\n{now}", flush=True)


if __name__ == "__main__":
    main()
