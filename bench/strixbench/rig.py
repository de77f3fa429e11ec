"""The lab and the three tools, set up as late as possible and always taken down."""

import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from strixbench import endstate, figures, supplies
from strixbench.figures import Figures
from strixbench.stopwatch import Timing
from strixbench.tools import Ansible, Peer, Pyinfra, Release, Strixup, Tool
from strixlab import clusterfile, lifecycle, release
from strixlab.cache import locked
from strixlab.commands import LabError, say
from strixlab.instance import Instance, Shape
from strixlab.processes import Group

T = TypeVar("T")


class Rig:
    def __init__(self, lab: Instance, controller: Instance, launcher: Path, runs: int) -> None:
        self.lab = lab
        self.runs = runs
        self.controller = controller
        self.strixup = Strixup(lab, controller, launcher)
        self.ansible = Ansible(lab, controller)
        self.peers: list[Peer] = [self.ansible, Pyinfra(lab, controller)]
        self.tools = [self.strixup, *self.peers]
        self.reboot_gaps: list[float] = []
        self._warm: set[Tool] = set()
        self._converged_nodes = 0
        self._settled_peers: set[Tool] = set()

    def release(self) -> Strixup:
        return Release(self.lab, self.controller, release.launcher())

    def in_turn(self, contenders: Sequence[T]) -> Iterator[T]:
        """Each once a round, and another first each round, so that a slow spell hits all alike."""
        for run in range(self.runs):
            first = run % len(contenders)
            yield from [*contenders[first:], *contenders[:first]]

    def compare(self, contenders: Mapping[str, Callable[[], Timing]], warming: int = 1) -> Figures:
        """Each one's times, after that many untimed rounds."""
        for command in [*contenders.values()] * warming:
            command()
        timings: dict[str, list[Timing]] = {name: [] for name in contenders}
        for name in self.in_turn(list(contenders)):
            timings[name].append(contenders[name]())
        return {name: figures.times(each) for name, each in timings.items()}

    def fresh(self, nodes: int = 2, serving: bool = False, engine: str = "vllm") -> None:
        self._converged_nodes = 0
        self._settled_peers.clear()
        self.ansible.group.kill()  # its masters, which lead to the old nodes
        lifecycle.up(self.lab, Shape(nodes, serving, engine=engine))
        if not serving:
            clusterfile.write(self.lab, ["modules: [host, kernel, network]"])
            # Only pairs are ever handed to a peer.
            for node in self.lab.nodes() if nodes == 2 else []:
                supplies.install_python_apt(node)

    def converged(self, peers: Sequence[Tool] = (), nodes: int = 2) -> None:
        """Nodes in the end state, on which strixup and these peers have run untimed."""
        if self._converged_nodes != nodes:
            self.fresh(nodes)
            say("bringing the nodes to the end state, untimed")
            self.strixup.apply()
            self._converged_nodes = nodes
        if self.strixup not in self._warm:
            self.strixup("--version")  # the command after the first apply archives the classes
            self.strixup.restart_engine()
        for tool in [self.strixup, *(peer for peer in peers if peer not in self._settled_peers)]:
            say(f"warming {tool.name} up")
            tool.apply()
        self._settled_peers.update(peers)
        self._warm |= {self.strixup, *peers}

    def warm(self, peers: Sequence[Tool] = ()) -> None:
        """For parts that make their own nodes: strixup and these peers have run once, anywhere."""
        if not self._warm >= {self.strixup, *peers}:
            self.converged(peers)

    def timed(self, tool: Tool) -> Timing:
        timing = tool.apply()
        cpu = f"controller {timing.controller_cpu:.1f}, nodes {timing.nodes_cpu:.1f}"
        say(f"{tool.name}: {timing.seconds:.2f} s (CPU: {cpu})")
        return timing

    def noop(self, tool: Tool) -> Timing:
        before = endstate.footprint(self.lab)
        timing = self.timed(tool)
        failure = f"{tool.name} changed nodes that were in the end state"
        endstate.require_same(before, endstate.footprint(self.lab), failure)
        if tool.changes(timing):
            raise LabError(f"by its own account, {failure}:\n{timing.stdout}")
        return timing


@contextmanager
def assembled(lab: Instance, launcher: Path, runs: int) -> Iterator[Rig]:
    # The tools' files and processes outlast any one set of nodes. No lab's name has a dot.
    controller = Instance(f"{lab.name}.controller")
    with locked(controller.name):
        Group.of(controller).kill()
        shutil.rmtree(controller.folder, ignore_errors=True)
        try:
            yield Rig(lab, controller, launcher, runs)
        except LabError:
            say(f"the tools' logs are kept in {controller.folder}")
            raise
        finally:
            Group.of(controller).kill()
            lifecycle.down(lab)
        shutil.rmtree(controller.folder)
