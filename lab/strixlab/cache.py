"""Slow builds, kept under a key made from their inputs and shared by all labs."""

import fcntl
import hashlib
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from strixlab.commands import say

CACHE = (
    Path("/var/cache/strixup-lab")
    if os.geteuid() == 0
    else Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "strixup-lab"
)


@contextmanager
def locked(name: str) -> Iterator[None]:
    (CACHE / "locks").mkdir(parents=True, exist_ok=True)
    with (CACHE / "locks" / name).open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def cached(name: str, inputs: Sequence[Path | str], build: Callable[[Path], object]) -> Path:
    """Returns the folder that `build` filled for these inputs: files, folders or plain text."""
    folder = CACHE / f"{name}-{_key(inputs)}"
    complete = folder / ".complete"
    with locked(folder.name):
        if not complete.exists():
            say(f"building {folder} (once)")
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            complete.touch()
    return folder


def _key(inputs: Sequence[Path | str]) -> str:
    digest = hashlib.sha256()
    for item in inputs:
        if isinstance(item, str):
            digest.update(item.encode() + b"\0")
            continue
        for file in sorted(item.rglob("*")) if item.is_dir() else [item]:
            if file.is_file() and "__pycache__" not in file.parts:
                digest.update(bytes(file.relative_to(item.parent)) + b"\0" + file.read_bytes())
    return digest.hexdigest()[:12]
