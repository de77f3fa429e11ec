"""Drives labs and strixup through their command lines, as a user does."""

import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import pexpect

CHECKOUT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Result:
    returncode: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def output(self):
        return self.stdout + self.stderr


def execute(command, env, expect=0, stdin="", timeout=1800):
    """Fails the test unless the command exits with `expect`; None accepts any status."""
    words = [str(word) for word in command]
    done = subprocess.run(
        words, env=env, input=stdin, capture_output=True, text=True, timeout=timeout
    )
    result = Result(done.returncode, done.stdout, done.stderr)
    assert expect in (None, done.returncode), f"{words} exited {done.returncode}:\n{result.output}"
    return result


def eventually(condition, seconds=120, what="the condition"):
    """Returns the first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(0.5)
    return value


class Lab:
    def __init__(self, name):
        self.name = name
        self.env = {**os.environ, "STRIXUP_LAB": name}

    def __call__(self, *arguments, **options):
        """Any `lab/lab` command, such as lab("power", 2, "off")."""
        return execute([CHECKOUT / "lab" / "lab", *arguments], self.env, **options)

    def up(self, *options):
        self.cluster_file = Path(self("up", *options, timeout=3600).stdout.splitlines()[-1])
        self.folder = self.cluster_file.parent
        count = self.cluster_file.read_text().count("- ssh:")
        self.nodes = [Node(self, number) for number in range(1, count + 1)]
        return self


class Node:
    def __init__(self, lab, number):
        self.lab = lab
        self.number = number
        self.name = f"node{number}"
        self.address = f"10.77.0.{10 + number}"

    def __call__(self, command, **options):
        """The stripped output of a shell command that must succeed."""
        return self.run(command, expect=0, **options).stdout.strip()

    def run(self, command, expect=None, **options):
        return self.lab("ssh", self.number, command, expect=expect, **options)

    def receive(self, file, target):
        config = self.lab.folder / "ssh_config"
        execute(["scp", "-pF", config, file, f"{self.name}:{target}"], self.lab.env)

    def install(self, *packages):
        apt = "sudo DEBIAN_FRONTEND=noninteractive apt-get -qy"
        self(f"{apt} update && {apt} install {' '.join(packages)}")

    def boot_id(self):
        return self("cat /proc/sys/kernel/random/boot_id")

    def boots(self):
        """How often the node has started, by its own journal."""
        return len(json.loads(self("sudo journalctl --list-boots --output=json")))

    def await_boot(self, after=None, seconds=900):
        """Waits until the node is fully up, with another boot id than `after`."""
        probe = "systemctl is-system-running --wait; cat /proc/sys/kernel/random/boot_id"

        def booted():
            match self.run(probe).stdout.split():
                case ["running" | "degraded", boot_id]:
                    return boot_id != after
            return False

        eventually(booted, seconds, f"{self.name} to boot")

    def reboot(self):
        before = self.boot_id()
        self.run("sudo systemctl reboot")
        self.await_boot(after=before)


class Strixup:
    """`./strixup` with a home, and so an engine, of its own."""

    def __init__(self, home):
        self.home = home
        path = f"{CHECKOUT}/lab/no-boot-unit:{os.environ['PATH']}"
        self.env = {**os.environ, "STRIXUP_HOME": str(home), "PATH": path}

    def __call__(self, *arguments, env=None, **options):
        return execute([CHECKOUT / "strixup", *arguments], self.env | (env or {}), **options)

    def on_a_terminal(self, *arguments, env=None, **options):
        return pexpect.spawn(
            str(CHECKOUT / "strixup"),
            [str(word) for word in arguments],
            env=self.env | (env or {}),
            encoding="utf-8",
            timeout=300,
            **options,
        )

    def json(self, *arguments, **options):
        return self(*arguments, "--json", **options).json

    def stop(self):
        if any(self.home.iterdir()):
            self("engine", "stop")
