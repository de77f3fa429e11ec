"""What tests of the engine share: cluster files, background commands, and Temporal itself."""

import json
import os
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from harness import CHECKOUT, eventually, execute

# The lease of another controller, which holds up every change until it is removed.
OTHER_OWNER = (
    "sudo mkdir -p /run/strixup/guard && cd /run/strixup/guard"
    " && echo theirs | sudo tee owner && sudo touch -d tomorrow owner"
)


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
