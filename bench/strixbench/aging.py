"""The part that shows whether a long history slows the daily commands."""

from functools import partial

from strixbench.figures import Figures
from strixbench.rig import Rig
from strixbench.stopwatch import Timing
from strixbench.tools import Strixup
from strixlab.commands import LabError, say
from strixlab.instance import Node

FEW = 10
MANY = 1000
EDIT_EVERY = 10
WARMING_ROUNDS = 10


class Owner(Strixup):
    """A state folder, an engine and a cluster of its own, on some of the lab's nodes."""

    def __init__(self, rig: Rig, name: str, nodes: list[Node]) -> None:
        self.name = name
        super().__init__(rig.lab, rig.controller, rig.strixup.launcher)
        self.file = self.folder.with_suffix(".yaml")
        self.nodes = ", ".join(node.name for node in nodes)

    def apply_port(self, port: int) -> Timing:
        self.file.write_text(
            f"name: {self.name}\nssh: {{config: {self.lab.ssh_config}}}\nnodes: [{self.nodes}]\n"
            f"modules: [host, metrics]\nmetrics: {{port: {port}}}\n"
        )
        return self("apply", self.file, "--yes", "--json")

    def age(self, runs: int) -> None:
        """Every tenth run is an edit, which the nodes record. The last one never is."""
        for number in range(runs):
            edit = min(number, runs - 2) // EDIT_EVERY
            changes = self.changes(self.apply_port(9100 + edit % 2))
            if bool(changes) != (number == edit * EDIT_EVERY):
                raise LabError(f"run {number + 1} of {self.name} made {changes} changes")
            if number % 100 == 99:
                say(f"{self.name}: {number + 1} runs")
        if (listed := len(self.json("history", self.file)["runs"])) != runs:
            raise LabError(f"history lists {listed} of {self.name}'s {runs} runs")


def aged(rig: Rig, runs: int = MANY) -> Figures:
    """status and history after 1,000 runs against after 10, on two clusters side by side"""
    rig.fresh(4)
    nodes = rig.lab.nodes()
    owners = {"few": Owner(rig, "few", nodes[:2]), "many": Owner(rig, "many", nodes[2:])}
    owners["few"].age(FEW)
    owners["many"].age(runs)
    # A worker that has made a thousand runs is compiled further, which would flatter it.
    for owner in owners.values():
        owner.restart_engine()
    commands = {
        command: rig.compare(
            {size: partial(owner, command, owner.file) for size, owner in owners.items()},
            WARMING_ROUNDS,
        )
        for command in ("status", "history")
    }
    for owner in owners.values():
        owner.stop_engine()
    return {"runs": {"few": FEW, "many": runs}, "commands": commands}
