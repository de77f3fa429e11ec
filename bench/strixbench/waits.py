"""What an owner waits for: the first token, a download, and the outage of a switch."""

import json
import shutil
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from strixbench import byhand, figures, line, profiles, supplies
from strixbench.byhand import API, inside
from strixbench.figures import Figures
from strixbench.rig import Rig
from strixbench.tools import Strixup
from strixlab import access, clusterfile, images
from strixlab.commands import LabError, Word, run, say
from strixlab.instance import GATEWAY, Node

MEGABITS = 100
DELAYS_MILLIS = (0, 50)
GGUF = "lab/SmolLM2-135M-Instruct-GGUF"
MODELS = ("distilbert/distilgpt2", "lab/copy")
JOURNAL = "sudo journalctl --identifier=strixup-vllm --output=json"


def serving(rig: Rig, nodes: int = 2) -> Figures:
    """new nodes to vLLM's first token, beside the first release"""
    contenders = [rig.strixup, rig.release()]
    seconds: dict[str, list[float]] = {tool.name: [] for tool in contenders}
    steps: list[profiles.Profile] = []
    for tool in rig.in_turn(contenders):
        rig.fresh(nodes, serving=True)
        tool.restart_engine()
        began = time.time()
        rig.timed(tool)
        seconds[tool.name].append(_span(tool, "vllm.ready")[1] - began)
        say(f"{tool.name}: the first token after {seconds[tool.name][-1]:.0f} s")
        if tool is rig.strixup:
            steps.append(profiles.by_step(tool.timeline()))
        tool.stop_engine()
        shutil.rmtree(tool.folder)  # or the next run would be a change to this cluster
        tool.folder.mkdir()
    return _compared(seconds) | {"profile": profiles.summary(steps)}


def switch(rig: Rig, nodes: int = 2) -> Figures:
    """the API's outage as vLLM changes models, beside starting the same server by hand"""
    rig.fresh(nodes, serving=True)
    head = rig.lab.node(1)
    _steer_hub(head, models={MODELS[1]: {"of": MODELS[0]}})
    rig.strixup.apply()
    seconds: dict[str, list[float]] = {"strixup": [], "byHand": []}
    phases: list[profiles.Profile] = []
    for number in range(rig.runs):
        model = MODELS[(number + 1) % 2]
        settings = [each.replace(MODELS[0], model) for each in clusterfile.of_engine("vllm")]
        clusterfile.write(rig.lab, settings)
        began, ended = _outage(head, model, rig.strixup.apply)
        seconds["strixup"].append(ended - began)
        phases.append(profiles.by_phase(run(*access.login(head, JOURNAL)), began, ended))
        with byhand.services_stopped(rig, "vllm"):
            seconds["byHand"].append(byhand.start(rig.lab.nodes(), model))
            byhand.remove(rig.lab.nodes(), model)
        say(f"outages so far: {seconds}")
    return _compared(seconds) | {"profile": profiles.summary(phases)}


def weights(rig: Rig, nodes: int = 1) -> Figures:
    """a model over a line of 100 Mbit/s, near and 50 ms away, beside hf download"""
    rig.fresh(nodes, serving=True, engine="llama")
    line_seconds = _serve(rig, "F16")
    results = {str(delay): _downloads(rig, "F16", delay) for delay in DELAYS_MILLIS}
    return {"lineSeconds": line_seconds, "byDelay": results}


def capped(rig: Rig, nodes: int = 1) -> Figures:
    """the same line with each connection capped at a quarter of it, beside hf download"""
    rig.fresh(nodes, serving=True, engine="llama")
    results = {}
    for shape, quantisation in {"one file": "F16", "shards": "Q8_0"}.items():
        _steer_hub(rig.lab.node(1))
        line_seconds = _serve(rig, quantisation)
        _steer_hub(rig.lab.node(1), connection_rate=MEGABITS * 1e6 / 8 / 4)
        results[shape] = {"lineSeconds": line_seconds} | _downloads(rig, quantisation, 0)
    return {"byShape": results}


def _files(quantisation: str) -> list[Path]:
    return sorted((images.llama_image() / "hub" / GGUF).rglob(f"*{quantisation}*.gguf"))


def _serve(rig: Rig, quantisation: str) -> float:
    """Returns the seconds for which the model's bytes alone would fill the line."""
    settings = [each.replace("Q8_0", quantisation) for each in clusterfile.of_engine("llama")]
    clusterfile.write(rig.lab, settings)
    rig.strixup.apply()
    return sum(file.stat().st_size for file in _files(quantisation)) * 8 / (MEGABITS * 1e6)


def _downloads(rig: Rig, quantisation: str, delay: int) -> Figures:
    head = rig.lab.node(1)

    def ours() -> float:
        run(*access.login(head, "rm -r .cache/huggingface/hub/models--lab--*"))
        rig.strixup.apply()
        began, ended = _span(rig.strixup, "llama.download")
        return ended - began

    def theirs() -> float:
        home = rig.strixup.folder.parent / "hf"
        shutil.rmtree(home, ignore_errors=True)
        variables = ["env", "-i", f"HOME={home}", f"HF_ENDPOINT=http://{GATEWAY}:8080"]
        folder = images.llama_image() / "hub" / GGUF
        names = [file.relative_to(folder) for file in _files(quantisation)]
        download: list[Word] = [*variables, supplies.program("hf"), "download", GGUF, *names]
        return rig.strixup.execute(*inside(head, *download)).seconds

    contenders = {"strixup": ours, "hf": theirs}
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    with line.slowed(rig.lab, MEGABITS, delay):
        for name in rig.in_turn(list(contenders)):
            seconds[name].append(contenders[name]())
            say(f"{name}, {quantisation}, {delay} ms: {seconds[name][-1]:.1f} s")
    return _compared(seconds)


def _steer_hub(head: Node, **rules: object) -> None:
    address = f"http://{GATEWAY}:8080/_lab/rules"
    run(*inside(head, "curl", "-fsX", "PUT", "-d", json.dumps(rules), address))


def _compared(seconds: dict[str, list[float]]) -> Figures:
    return {name: {"seconds": figures.spread(samples)} for name, samples in seconds.items()}


def _span(tool: Strixup, step: str) -> tuple[float, float]:
    """From the start of the step's change in the latest run to the end of the wait for it.

    Inspections do not count, because a run also inspects every step when it starts and ends.
    """
    calls = [it for it in tool.timeline() if it["step"] == step and it["verb"] != "INSPECT"]
    ends = [call["startedAt"] + call["millis"] for call in calls]
    return min(call["startedAt"] for call in calls) / 1000, max(ends) / 1000


def _listed(head: Node) -> Any:
    """The name that the API serves, if it answers. This costs the server next to nothing."""
    ask = inside(head, "curl", "-fsm", "2", "--noproxy", "*", f"{API}/models")
    answer = subprocess.run([str(word) for word in ask], capture_output=True).stdout
    return answer and json.loads(answer)["data"][0]["id"]


def _outage(head: Node, model: str, act: Callable[[], object]) -> tuple[float, float]:
    """The moments of the old server's last answer and of the new one's first."""
    with ThreadPoolExecutor() as pool:
        acting, last = pool.submit(act), time.time()
        while (listed := _listed(head)) != model:
            last = time.time() if listed else last
            if acting.done():
                acting.result()
            if time.time() - last > 900:
                raise LabError(f"{model} is not being served")
            time.sleep(0.25)
        outage = last, time.time()
        acting.result()
    return outage
