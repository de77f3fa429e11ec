"""Two controllers apply edits to one cluster, while seeded faults strike them and its nodes."""

import json
import os
import signal
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from subprocess import Popen

from cluster import BABBLE
from engines import RECORD, background, kill, runs, status
from harness import Strixup, eventually

KILLS = ["command", "worker", "server"]
FREEZES = [f"frozen {part}" for part in (*KILLS, "worker", "computer", "computer")]
LONGER_THAN_THE_LEASE = (65, 75)

# Notes each name that the API serves under, so that no test takes strixup's word for it.
WITNESS = """[Service]
ExecStart=sh -c 'while sleep 0.5; do curl -fs --fail-early 127.0.0.1:8000/{health,v1/models}; done'
StandardOutput=append:/var/log/witness
[Install]
WantedBy=multi-user.target
"""


@dataclass
class Edit:
    """One controller's file for a round, and the command that applies it."""

    strixup: Strixup
    name: str
    command: Popen
    output: tuple[str, str] = ("", "")


class Contest:
    """Each file serves the model under a name of its own, which begins with "good" or "bad"."""

    def __init__(self, cluster, controllers, chance):
        self.cluster, self.controllers, self.chance = cluster, controllers, chance
        self.files = {}
        self.repairs = {}
        self.edits = []
        self.round = 0
        cluster.head("sudo tee /etc/systemd/system/witness.service", stdin=WITNESS)
        cluster.head("sudo systemctl enable --now witness")
        self.serving = self.write("good", 0)
        controllers[0]("apply", self.files[self.serving], "--yes")

    def write(self, quality, controller):
        name = f"{quality}-{self.round}{'ab'[controller]}"
        flags = BABBLE if quality == "bad" else []
        file = self.cluster.file(served_name=name, flags=flags)
        self.files[name] = file.rename(file.with_name(f"{name}.yaml"))
        return name

    def apply(self, strixup, name):
        return background(strixup, "apply", self.files[name], "--yes", "--json")

    def begin(self, qualities):
        """Starts both commands, at once or a few seconds apart."""
        self.round += 1
        self.edits, self.struck = [], []
        for strixup in self.controllers:
            strixup("engine", "start")
        for index in self.chance.sample([0, 1], 2):
            if self.edits and self.chance.random() < 0.5:
                time.sleep(self.chance.uniform(1, 10))
            strixup, name = self.controllers[index], self.write(qualities[index], index)
            self.edits.append(Edit(strixup, name, self.apply(strixup, name)))

    def strike(self, kind):
        """Tells whether the fault fell while a command was running."""
        if kind == "power":
            return bool(self.running()) and self.cut_power(self.chance.choice([1, 2]))
        awake = [edit for edit in self.running() if not self.repairing(edit.strixup)]
        if not awake:
            return False
        edit = self.chance.choice(awake)
        if kind == "command":
            edit.command.kill()
            edit.command.communicate()
            edit.command = self.apply(edit.strixup, edit.name)
        elif kind in KILLS:
            if not kill(edit.strixup, kind):
                return False
        elif not self.freeze(edit, kind.removeprefix("frozen ")):
            return False
        self.struck.append(f"{kind} of {edit.name}")
        return True

    def running(self):
        return [edit for edit in self.edits if edit.command.poll() is None]

    def repairing(self, victim):
        return victim in self.repairs and self.repairs[victim].is_alive()

    def repair_after(self, seconds, victim, repair):
        self.repairs[victim] = threading.Timer(self.chance.uniform(*seconds), repair)
        self.repairs[victim].start()

    def cut_power(self, node):
        if self.repairing(node):
            return False
        self.cluster.lab("power", node, "off")
        self.repair_after((0, 10), node, partial(self.cluster.lab, "power", node, "on"))
        self.struck.append(f"power of node{node}")
        return True

    def freeze(self, edit, part):
        """A whole computer is frozen while it sleeps."""
        engine = edit.strixup.json("engine", "status")
        parts = {name: engine[f"{name}Pid"] for name in ("worker", "server")}
        parts["command"] = edit.command.pid
        pids = list(parts.values()) if part == "computer" else [parts[part]]
        if not all(pids):
            return False

        def send(number):
            for pid in pids:
                with suppress(ProcessLookupError):
                    os.kill(pid, number)

        send(signal.SIGSTOP)
        self.repair_after(LONGER_THAN_THE_LEASE, edit.strixup, partial(send, signal.SIGCONT))
        return True

    def end(self):
        """Waits until the faults are over, and both controllers have stopped working."""
        while self.repairs:
            self.repairs.popitem()[1].join()
        for edit in self.edits:
            edit.output = edit.command.communicate(timeout=900)
        exits = {edit.name: edit.command.returncode for edit in self.edits}
        print(f"round {self.round}: exit codes {exits}, after {self.struck}", flush=True)
        for node in self.cluster.lab.nodes:
            node.await_boot()
        file = self.files[self.serving]

        def idle():
            return all(status(each, file)["state"] != "running" for each in self.controllers)

        eventually(idle, 900, "both controllers' runs to end")

    def close(self):
        """After a failed round, no process may stay frozen, and no command may start an engine."""
        while self.repairs:
            self.repairs.popitem()[1].join()
        for edit in self.running():
            edit.command.kill()

    def judge(self):
        eventually(self.cluster.completes, 300, "a correct completion")
        before, self.serving = self.serving, self.cluster.served_name()
        self.judge_exit_codes(before)
        self.judge_knowledge()

    def judge_exit_codes(self, before):
        good = {edit.name for edit in self.edits if edit.name.startswith("good")}
        succeeded = {edit.name for edit in self.edits if edit.command.returncode == 0}
        outputs = [edit.output for edit in self.edits]
        assert succeeded <= good, outputs
        assert self.serving in (good if succeeded else good | {before}), outputs
        for name in succeeded:
            self.cluster.head(f"""sudo grep -qa '"id": *"{name}"' /var/log/witness""")
        for edit in self.edits:
            assert edit.command.returncode in (0, 1, 3), edit.output
            assert "did not expect" not in "".join(edit.output), edit.output

    def judge_knowledge(self):
        """A node that was off as the run ended may have an earlier version of the one record."""
        copies = [json.loads(node(f"cat {RECORD}")) for node in self.cluster.lab.nodes]
        older, record = sorted(copies, key=lambda copy: copy["generation"])
        ids = [run["id"] for run in record["runs"]]
        assert older["id"] == record["id"] and {run["id"] for run in older["runs"]} <= set(ids)
        assert older == record or older["generation"] < record["generation"]
        assert older == record or any(fault.startswith("power") for fault in self.struck)

        file, histories = self.files[self.serving], []
        for strixup in self.controllers:
            now = status(strixup, file)
            assert (now["serving"], now["fileDiffers"]) == (True, False), now
            # A run that changed nothing is known only to the controller that started it.
            listed = runs(strixup, file, "id", "number", "state", "restored")
            histories.append([run for run in listed if run[0] in ids])
            number = [number for _, number, state, _ in histories[-1] if state == "done"][-1]
            assert self.serving in strixup("history", file, "--run", number, "--file").stdout
        assert histories[0] == histories[1] and len(histories[0]) == len(ids)
