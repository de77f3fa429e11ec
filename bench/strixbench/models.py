"""Several models: what a replica gains, and what loading on demand and more models cost."""

import json
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from strixbench import byhand, figures
from strixbench.figures import Figures
from strixbench.rig import Rig
from strixbench.stopwatch import Timing
from strixlab import access, clusterfile
from strixlab.commands import run, say

SMOL = {"llama": {"model": "lab/SmolLM2-135M-Instruct-GGUF:Q8_0"}}
CLIENTS, REQUESTS_EACH, TOKENS = 8, 4, 64
# The scheduler lets a model that has been idle for this long make way at once.
QUIET_SECONDS = 3


def replicas(rig: Rig, nodes: int = 2) -> Figures:
    """tokens a second for 8 clients from one replica and from two, on nodes with a core each"""
    rig.fresh(nodes, serving=True, engine="llama")
    apply(rig, {"one": SMOL | {"nodes": ["node1"]}, "two": SMOL | {"replicas": 2}})
    for node in rig.lab.nodes():
        pin = f"pgrep -x llama-server | xargs -n 1 sudo taskset -apc {node.number - 1}"
        run(*access.login(node, pin))

    def client(model: str, opening: str) -> int:
        prompts = (f"{opening}, part {part}: once upon a time" for part in range(REQUESTS_EACH))
        return sum(_complete(rig, model, prompt, TOKENS) for prompt in prompts)

    rates: dict[str, list[float]] = {"one": [], "two": []}
    for round_, model in enumerate(rig.in_turn(list(rates))):
        began = time.monotonic()
        with ThreadPoolExecutor(CLIENTS) as pool:
            openings = (f"Story {round_}.{number}" for number in range(CLIENTS))
            tokens = sum(pool.map(partial(client, model), openings))
        rates[model].append(tokens / (time.monotonic() - began))
        say(f"{model}: {rates[model][-1]:.0f} tokens a second")
    return {"tokensPerSecond": {name: figures.spread(each) for name, each in rates.items()}}


def demand(rig: Rig, nodes: int = 1) -> Figures:
    """a request for a model that displaces another, beside swapping the two servers by hand"""
    rig.fresh(nodes, serving=True, engine="llama")
    head = rig.lab.node(1)
    kibibytes = int(run(*access.login(head, "awk '/MemTotal/ { print $2 }' /proc/meminfo")))
    large = SMOL | {"load": "on-demand", "nodes": ["node1"], "memory-gib": kibibytes / 2**21}
    apply(rig, {"first": large, "second": large})

    seconds: dict[str, list[float]] = {"strixup": [], "byHand": []}
    for _ in range(rig.runs):
        _complete(rig, "first", "Once", 1)
        time.sleep(QUIET_SECONDS)
        began = time.monotonic()
        _complete(rig, "second", "Once", 1)
        seconds["strixup"].append(time.monotonic() - began)
        with byhand.services_stopped(rig, "llama-*"):
            byhand.start([head], "first")
            seconds["byHand"].append(byhand.start([head], "second", replacing="first"))
            byhand.remove([head], "second")
        say(f"seconds so far: {seconds}")
    return {name: {"seconds": figures.spread(each)} for name, each in seconds.items()}


def several(rig: Rig, nodes: int = 2) -> Figures:
    """an apply with nothing to change, with one model and with five"""
    rig.fresh(nodes, serving=True, engine="llama")
    timings: dict[str, list[Timing]] = {"one": [], "five": []}
    for name in ("one", "five", "five", "one"):
        apply(rig, {f"model{number}": SMOL for number in range(1 if name == "one" else 5)})
        rig.strixup.apply()
        timings[name] += [rig.noop(rig.strixup) for _ in range(rig.runs)]
    return {name: figures.times(each) for name, each in timings.items()}


def apply(rig: Rig, models: Mapping[str, Any]) -> None:
    """The lab's own llama section, without its model and its nodes, gives the defaults."""
    own = ("  model:", "  nodes:")
    defaults = [line for line in clusterfile.of_engine("llama") if not line.startswith(own)]
    clusterfile.write(rig.lab, [*defaults, "  context: 2048", f"models: {json.dumps(models)}"])
    rig.strixup.apply()


def _complete(rig: Rig, model: str, prompt: str, tokens: int) -> int:
    """The number of tokens that the model wrote."""
    body = {"model": model, "prompt": prompt, "max_tokens": tokens, "ignore_eos": True}
    curl = ["curl", "-fs", "--noproxy", "*", "--json", json.dumps(body)]
    answer = run(*byhand.inside(rig.lab.node(1), *curl, f"{byhand.API}/completions"))
    return int(json.loads(answer)["usage"]["completion_tokens"])
