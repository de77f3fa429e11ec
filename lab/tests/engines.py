"""What tests of the engine share: cluster files, background commands, and Temporal itself."""

import json
import os
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from harness import CHECKOUT, eventually, execute

# A command that an earlier run has left running. It holds up every change to its node.
LEAVE_A_COMMAND = (
    "sudo mkdir -p /run/strixup/guard && sudo systemd-run --collect --unit=left-over"
    " flock /run/strixup/guard/left-over.token sleep infinity"
)
END_THE_COMMAND = "sudo systemctl stop left-over"
HELD_UP = "A command of an earlier run"
RECORD = "/var/lib/strixup/cluster/record.json"


def cluster(lab, folder, name, settings):
    """A cluster file for the lab's nodes, with a name and settings of its own."""
    nodes = "".join(f"  - ssh: {node.name}\n" for node in lab.nodes)
    file = folder / f"{name}.yaml"
    file.write_text(
        f"name: {name}\nssh:\n  config: {lab.folder}/ssh_config\nnodes:\n{nodes}{settings}"
    )
    return file


def background(strixup, *arguments, stdin=subprocess.DEVNULL):
    """In a process group of its own, as a shell would start it, so that Ctrl-C can be sent."""
    return subprocess.Popen(
        [CHECKOUT / "strixup", *arguments],
        env=strixup.env,
        stdin=stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        process_group=0,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def kill(strixup, part):
    """Kills the engine's "worker" or "server", and tells whether it was running."""
    pid = strixup.json("engine", "status")[f"{part}Pid"]
    if pid:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
        eventually(lambda: not alive(pid), what=f"the {part} to die")
    return bool(pid)


def alive(pid):
    try:
        return bool(Path(f"/proc/{pid}/cmdline").read_bytes())
    except OSError:
        return False


def status(strixup, file):
    return strixup.json("status", file, expect=None)


def workflow_id(run):
    """That of a run whose JSON is given."""
    return unquote(run["ui"].split("/")[-3])


def runs(strixup, file, *fields):
    """These fields of each run in the history."""
    return [tuple(run[name] for name in fields) for run in strixup.json("history", file)["runs"]]


def await_check(strixup, file, *states):
    """Waits for a check of the watch that begins after now, and finds one of these states."""

    def found():
        time.sleep(3)  # Each look starts a JVM, on the cores that the server needs to start.
        check = strixup.json("watch", file)
        seen.add(check.get("checkedAt"))
        return len(seen) > 2 and check["state"] in states and check

    seen = {strixup.json("watch", file).get("checkedAt")}
    return eventually(found, 900, f"a check to find it {' or '.join(states)}")


def awaiting(strixup, file, words):
    """The first thing that `status` says is awaited with these words in it."""

    def found():
        return next((w for w in status(strixup, file)["waiting"] if words in w["what"]), None)

    return eventually(found, what=f"status to say {words!r}")


def finished(strixup, file):
    """Waits for the run to stop running, without nudging it as apply or resume would."""

    def stopped():
        now = status(strixup, file)
        return now.get("state", "running") != "running" and now

    return eventually(stopped, seconds=900, what="the run to end")


def temporal_program():
    """The program that an engine has found or installed."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "strixup"
    return (
        os.environ.get("STRIXUP_TEMPORAL")
        or shutil.which("temporal")
        or max(cache.glob("temporal-*"))
    )


def temporal(strixup, *arguments):
    """Temporal's own command line, as anyone who reaches the engine's port could use it."""
    address = strixup.json("engine", "status")["address"]
    command = [temporal_program(), *arguments, "--address", address, "--output", "json"]
    return json.loads(execute(command, strixup.env).stdout or "null")
