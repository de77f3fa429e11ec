"""The contenders: how each is run, and how it tells what it changed."""

import json
import os
import re
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

from strixbench import stopwatch, supplies
from strixbench.stopwatch import Timing
from strixlab.commands import LabError, Word, wait_until
from strixlab.instance import Instance
from strixlab.processes import Group

PEERS = supplies.BENCH / "peers"
FOREIGN_SETTINGS = ("ANSIBLE_", "PYINFRA_", "PYTHON", "SSH_AUTH_SOCK", "TEMPORAL_")


class Tool(ABC):
    name: str

    def __init__(self, lab: Instance, controller: Instance) -> None:
        self.lab = lab
        self.folder = controller.folder / self.name
        self.folder.mkdir(parents=True)
        self.group = Group.of(controller, self.name)

    @abstractmethod
    def apply(self) -> Timing:
        """Brings the lab's nodes to the end state."""

    @abstractmethod
    def changes(self, applied: Timing) -> int:
        """How many changes the tool itself says that it made."""

    def execute(self, *command: Word, **variables: Word) -> Timing:
        environment = {k: v for k, v in os.environ.items() if not k.startswith(FOREIGN_SETTINGS)}
        environment |= {"LC_ALL": "C.UTF-8"} | {k: str(v) for k, v in variables.items()}
        return stopwatch.measure(command, environment, self.group, self.lab)


class Strixup(Tool):
    name = "strixup"

    def __init__(self, lab: Instance, controller: Instance, launcher: Path) -> None:
        super().__init__(lab, controller)
        self.launcher = launcher

    def __call__(self, *arguments: Word) -> Timing:
        path = f"{supplies.BENCH.parent}/lab/no-boot-unit:{os.environ['PATH']}"
        return self.execute(self.launcher, *arguments, STRIXUP_HOME=self.folder, PATH=path)

    def json(self, *arguments: Word) -> Any:
        return json.loads(self(*arguments, "--json").stdout)

    def apply(self) -> Timing:
        return self("apply", self.lab.cluster_file, "--yes", "--json")

    def changes(self, applied: Timing) -> int:
        report = json.loads(applied.stdout)
        return int(report["changes"] + report["reboots"])

    def timeline(self) -> Any:
        """The latest run's calls."""
        return self.json("history", self.lab.cluster_file)["timeline"]

    def stop_engine(self) -> None:
        """Also waits for the class archive, which the launcher may be making in the background."""
        self("engine", "stop")
        wait_until(lambda: not self.group.running(), 300, "strixup has left a process running")

    def restart_engine(self) -> None:
        self.stop_engine()
        self("engine", "start")


class Release(Strixup):
    name = "release"


class Peer(Tool):
    thorough = False
    """Whether it reboots one node before the others and measures the link, as strixup does."""

    def inventory(self) -> dict[str, dict[str, str]]:
        """A peer is told the addresses that strixup works out."""
        return {n.name: {"fabric_address": f"192.168.100.{n.number}"} for n in self.lab.nodes()}


class Ansible(Peer):
    name = "Ansible"

    def apply(self) -> Timing:
        inventory = self.folder / "inventory.json"
        inventory.write_text(json.dumps({"all": {"hosts": self.inventory()}}))
        return self.execute(
            supplies.program("ansible-playbook"),
            f"--inventory={inventory}",
            f"--ssh-common-args=-F {self.lab.ssh_config}",
            "--tags=all,thorough" if self.thorough else "--tags=all",
            PEERS / "ansible" / "playbook.yml",
            ANSIBLE_CONFIG=PEERS / "ansible" / "ansible.cfg",
            ANSIBLE_HOME=self.folder,
            ANSIBLE_SSH_CONTROL_PATH_DIR=self.folder,
        )

    def changes(self, applied: Timing) -> int:
        recap = re.findall(r" ok=\d+ +changed=(\d+)", applied.stdout)
        if len(recap) != len(self.lab.nodes()):
            raise LabError(f"Ansible's recap lacks a node:\n{applied.stdout}")
        return sum(map(int, recap))


class Pyinfra(Peer):
    name = "pyinfra"

    def apply(self) -> Timing:
        shared = {
            "thorough": self.thorough,
            "ssh_config_file": str(self.lab.ssh_config),
            "ssh_allow_agent": False,
            "ssh_look_for_keys": False,
        }
        inventory = self.folder / "inventory.py"
        inventory.write_text(f"nodes = {(list(self.inventory().items()), shared)!r}\n")
        # --yes also skips the pass that reads every fact once more to foretell the changes.
        options: list[Word] = ["--yes", "--json", "--chdir", PEERS / "pyinfra"]
        return self.execute(supplies.program("pyinfra"), *options, inventory, "deploy.py")

    def changes(self, applied: Timing) -> int:
        totals = json.loads(applied.stdout)["results"]["totals"]
        if totals["error"]:
            raise LabError(f"pyinfra failed on a node:\n{applied.stdout}")
        return int(totals["success"])
