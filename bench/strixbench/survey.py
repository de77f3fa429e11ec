"""The part that times the commands on small and large clusters, with one model and with many."""

from functools import partial

from strixbench import figures, models
from strixbench.figures import Figures
from strixbench.rig import Rig
from strixlab.commands import say

MODELS = (1, 10)
REPEATABLE = (
    *("validate", "steps", "plan", "apply --yes", "status", "history", "logs --all"),
    *("doctor", "models", "watch", "prune --yes", "upgrade --image --yes"),
)
# Each of these changes the cluster, and runs once.
DISRUPTIVE = ("restart --yes", "down --yes")


def survey(rig: Rig, nodes: int = 20) -> Figures:
    """each command on 2 and 20 nodes, with 1 and 10 models"""
    clusters = []
    for node_count in sorted({2, nodes}):
        rig.fresh(node_count, serving=True, engine="llama")
        for model_count in MODELS:
            say(f"{node_count} nodes, {model_count} models")
            models.apply(rig, {f"model{number}": models.SMOL for number in range(model_count)})
            commands = {
                line: partial(rig.strixup, *line.split(), rig.lab.cluster_file)
                for line in (*REPEATABLE, *DISRUPTIVE)
            }
            times = rig.compare({line: commands[line] for line in REPEATABLE})
            times |= {line: figures.times([commands[line]()]) for line in DISRUPTIVE}
            clusters.append({"nodes": node_count, "models": model_count, "commands": times})
    return {"clusters": clusters}
