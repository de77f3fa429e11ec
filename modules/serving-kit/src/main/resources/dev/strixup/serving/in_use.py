"""Prints DEVICE:INODE of each file and link that a service, a process or a given word leads to.

Standard input is a JSON object: "caches" are this node's hub caches, "words" are settings that may
hold paths, and "headConfigs" are the texts of the head's service.json files. The program fails if
it cannot tell what is in use.
"""

import errno
import json
import os
import re
import stat
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Request = dict[str, list[str]]

PROC = Path(os.environ.get("STRIXUP_PROC", "/proc"))
CACHE_IN_CONTAINER = "/root/.cache/huggingface/hub"
REPOSITORY = "models--"
# A path may be part of a word: an option's value, a mount, a list or JSON.
SEPARATOR = r"""[=,:;"'\s]"""
PATH_START = re.compile(rf"(?:^|(?<={SEPARATOR}))~?/")
PATH_END = re.compile(rf"{SEPARATOR}|\Z")
SPLIT_GGUF = re.compile(r"(.*)-\d{5}-of-(\d{5})\.gguf")
MOST_LINKS = 40
NO_SUCH_PATH = (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG, errno.EACCES, errno.EPERM)


@contextmanager
def if_present() -> Iterator[None]:
    """Most words are not paths, and processes end. Any other error leaves the answer unknown."""
    try:
        yield
    except OSError as error:
        if error.errno not in (*NO_SUCH_PATH, errno.ESRCH):
            raise


class Trail:
    """Follows paths as a process with this root folder would, and notes all that they pass."""

    def __init__(self, used: set[str], caches: list[str], root: str = "") -> None:
        self.used, self.caches, self.root = used, caches, root
        self.listed: set[str] = set()

    def follow_word(self, word: str) -> None:
        spellings = {word, word.replace('""', '"')}
        spellings |= {s.replace(CACHE_IN_CONTAINER, c) for s in spellings for c in self.caches}
        for spelling in spellings:
            for path in self.paths_in(spelling):
                self.follow(path)
                self.follow_other_parts(path)

    def paths_in(self, word: str) -> Iterator[str]:
        """A separator may also be part of a name, so each one is tried as the path's end."""
        for start in PATH_START.finditer(word):
            for end in PATH_END.finditer(word, start.end()):
                path = os.path.expanduser(word[start.start() : end.start()])
                folder, _, name = path.rpartition("/")
                if len(name) > 255 or not os.path.isdir(f"{self.root}{folder}/"):
                    break
                yield path

    def follow_other_parts(self, path: str) -> None:
        if split := SPLIT_GGUF.fullmatch(path):
            for part in range(1, int(split[2]) + 1):
                self.follow(f"{split[1]}-{part:05}-of-{split[2]}.gguf")

    def follow(self, path: str, named: bool = True, in_model: bool = False) -> None:
        with if_present():
            real = self.resolve(path)
            if real in self.listed or not os.path.isdir(f"{self.root}{real}/"):
                return
            # A named folder may be as large as /usr, so only a model's is searched in depth.
            in_model |= f"/{REPOSITORY}" in real or os.path.exists(f"{self.root}{real}/config.json")
            if named or in_model:
                if in_model:
                    self.listed.add(real)
                for name in os.listdir(f"{self.root}{real}/"):
                    # Every container mounts the whole cache, which makes no use of its models.
                    if not name.startswith((".", REPOSITORY)):
                        self.follow(f"{real}/{name}", named=False, in_model=in_model)

    def resolve(self, path: str) -> str:
        """Like realpath, but the links on the way are in use too."""
        real, rest, links = "", path.split("/"), 0
        while rest:
            name = rest.pop(0)
            if name == "..":
                real = real.rpartition("/")[0]
            elif name not in ("", "."):
                here = f"{self.root}{real}/{name}"
                found = os.lstat(here)
                if not stat.S_ISDIR(found.st_mode):
                    self.used.add(f"{found.st_dev}:{found.st_ino}")
                if not stat.S_ISLNK(found.st_mode):
                    real += f"/{name}"
                elif (links := links + 1) > MOST_LINKS:
                    raise FileNotFoundError(errno.ENOENT, "The links form a loop", path)
                else:
                    target = os.readlink(here)
                    real, rest = "" if target.startswith("/") else real, target.split("/") + rest
        return real


def service_words(unit: Path, request: Request) -> list[str]:
    """The arguments of a service that runs or would start at boot, and of its containers."""
    properties = "--property=ActiveState,UnitFileState,ExecStart"
    shown = subprocess.check_output(["systemctl", "--user", "show", properties, unit.name])
    state = dict(line.split("=", 1) for line in os.fsdecode(shown).splitlines() if "=" in line)
    stopped = state["ActiveState"] in ("inactive", "failed")
    if stopped and not state["UnitFileState"].startswith("enabled"):
        return []
    command = state["ExecStart"]
    if "supervisor.py" not in command:
        return [command]
    folder = Path.home() / ".local/share/strixup" / unit.stem.removeprefix("strixup-")
    config = json.loads((folder / "service.json").read_text())
    words = [word for stage in config["stages"].values() for word in stage]
    if "server" not in config["stages"]:
        words += words_of_remote_server(config, request)
    return [command, config["model"], *words]


def words_of_remote_server(config: dict[str, Any], request: Request) -> list[str]:
    """A rank with no command of its own reads what its head names. Another head's is not known."""
    for theirs in map(json.loads, request["headConfigs"]):
        if theirs["cluster"] == config["cluster"] and "server" in theirs["stages"]:
            return list(theirs["stages"]["server"])
    model = config["model"]
    name = "strixup-folder--*" if model.startswith("/") else model.replace("/", "--")
    caches = map(Path, request["caches"])
    return [str(path) for cache in caches for path in cache.glob(REPOSITORY + name)]


def main(request: Request) -> None:
    used: set[str] = set()
    words = list(request["words"])
    for unit in Path.home().glob(".config/systemd/user/strixup-*.service"):
        words += service_words(unit, request)
    mounted = [word.partition("=")[2] for word in words if word.startswith("--hub-cache=")]
    for process in PROC.glob("[0-9]*"):
        with if_present():
            arguments = os.fsdecode((process / "cmdline").read_bytes()).split("\0")
            words += arguments
            # A container sees its files under other names.
            inside = Trail(used, [], f"{process}/root")
            for word in set(arguments):
                inside.follow_word(word)
    host = Trail(used, request["caches"] + mounted)
    for word in set(words):
        host.follow_word(word)
    print("\n".join(sorted(used)))


if __name__ == "__main__":
    main(json.load(sys.stdin))
