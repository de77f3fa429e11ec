"""Measures a lab's server with `strixup bench` and llama-benchy in turn. Needs root."""

import argparse
import hashlib
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from strixbench.supplies import BENCH
from strixlab import clusterfile, lifecycle, network, prerequisites, tools
from strixlab.cache import cached
from strixlab.commands import CHECKOUT, LabError, Word, run, say
from strixlab.instance import Instance, Shape

REQUIREMENTS = BENCH / "agreement-requirements.txt"
PROMPT, OUTPUT = 256, 48
STREAMS = (1, 4)
TOLERANCE = 0.10
BOOK = "http://book.invalid/"
MODELS = {"vllm": "distilbert/distilgpt2", "llama": "HuggingFaceTB/SmolLM2-135M-Instruct"}
# llama-benchy only chats, and vLLM's model in the lab has no template of its own.
TEMPLATE = "  flags: ['--chat-template={% for m in messages %}{{ m.content }}{% endfor %}']"

# Tokens per second, by test.
Rates = dict[str, float]


class Contest:
    def __init__(self, lab: Instance, folder: Path, tokenizer: Path) -> None:
        self.lab, self.folder, self.tokenizer = lab, folder, tokenizer

    def strixup(self, *arguments: Word) -> str:
        return run("env", f"STRIXUP_HOME={self.folder / 'home'}", CHECKOUT / "strixup", *arguments)

    def ours(self, streams: int) -> Rates:
        options: list[Word] = ["--prompt", PROMPT, "--output", OUTPUT, "--concurrency", streams]
        options += ["--runs", 2, "--no-chat", "--json"]
        printed = self.strixup("bench", self.lab.cluster_file, *options)
        [result] = json.loads(printed)["results"]
        return _rates(streams, result["promptTokensPerSecond"], result["tokensPerSecond"])

    def theirs(self, streams: int) -> Rates:
        """In the head's network, where the API is, with the manual for its book."""
        books = self.folder / ".cache" / "llama-benchy"
        books.mkdir(parents=True, exist_ok=True)
        manual = "".join(page.read_text() for page in sorted((CHECKOUT / "docs").glob("*.md")))
        (books / f"{hashlib.md5(BOOK.encode()).hexdigest()}.txt").write_text(manual)
        model = json.loads(self.strixup("status", self.lab.cluster_file, "--json"))["endpoints"]
        saved = self.folder / "benchy.json"
        run(
            *("nsenter", f"--net={network.NAMESPACES / self.lab.node(1).namespace}"),
            *("env", "-i", f"HOME={self.folder}", "HF_HUB_OFFLINE=1", _benchy()),
            *("--base-url", "http://127.0.0.1:8000/v1", "--model", model[0]["model"]),
            *("--tokenizer", self.tokenizer, "--book-url", BOOK),
            *("--pp", PROMPT, "--tg", OUTPUT, "--concurrency", streams, "--runs", 2),
            *("--exact-tg", "--no-cache", "--skip-coherence", "--exit-on-first-fail"),
            *("--format", "json", "--save-result", saved),
        )
        [result] = json.loads(saved.read_text())["benchmarks"]
        return _rates(streams, result["pp_throughput"]["mean"], result["tg_throughput"]["mean"])

    def medians(self, rounds: int) -> dict[str, tuple[float, float]]:
        """Ours and theirs. The other goes first each round, so that a slow spell hits both."""
        contenders: list[Callable[[int], Rates]] = [self.ours, self.theirs]
        samples: dict[str, tuple[list[float], list[float]]] = {}
        for number in range(rounds):
            for streams in STREAMS:
                for who in (number % 2, 1 - number % 2):
                    rates = contenders[who](streams)
                    say(f"round {number + 1}, {contenders[who].__name__}: {rates}")
                    for test, rate in rates.items():
                        samples.setdefault(test, ([], []))[who].append(rate)
        return {test: (median(ours), median(theirs)) for test, (ours, theirs) in samples.items()}


def _rates(streams: int, prompt: float, generated: float) -> Rates:
    return {f"pp{PROMPT} (c{streams})": prompt, f"tg{OUTPUT} (c{streams})": generated}


def _benchy() -> Path:
    def install(folder: Path) -> None:
        tools.create_environment(folder, "--requirement", REQUIREMENTS)

    return cached("llama-benchy", [REQUIREMENTS], install) / "bin" / "llama-benchy"


def _tokenizer(model: str) -> Path:
    """With another model's, llama-benchy's prompts would not be as long as ours."""
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co")

    def download(folder: Path) -> None:
        url = f"{hub}/{model}/resolve/main/tokenizer.json"
        run("curl", "-fsSL", "--retry", 5, "--output", folder / "tokenizer.json", url)

    return cached("tokenizer", [model], download)


def _compare(lab: Instance, engine: str, rounds: int) -> dict[str, tuple[float, float]]:
    with TemporaryDirectory() as folder:
        contest = Contest(lab, Path(folder), _tokenizer(MODELS[engine]))
        try:
            lifecycle.up(lab, Shape(nodes=2, serving=True, engine=engine))
            more = [TEMPLATE] if engine == "vllm" else []
            clusterfile.write(lab, [*clusterfile.of_engine(engine), *more])
            contest.strixup("apply", lab.cluster_file, "--yes")
            return contest.medians(rounds)
        finally:
            contest.strixup("engine", "stop")
            lifecycle.down(lab)


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/agreement", description=__doc__)
    parser.add_argument("engine", choices=list(MODELS))
    parser.add_argument("--rounds", type=int, default=5, choices=range(1, 51), metavar="N")
    arguments = parser.parse_args()
    prerequisites.require_root()
    _benchy()
    medians = _compare(Instance.selected("agreement"), arguments.engine, arguments.rounds)
    print("| Test | `strixup bench` | llama-benchy | Difference |\n|---|---|---|---|")
    for test, (ours, theirs) in medians.items():
        print(f"| {test} | {ours:.1f} | {theirs:.1f} | {ours / theirs - 1:+.1%} |")
    return int(any(abs(ours / theirs - 1) > TOLERANCE for ours, theirs in medians.values()))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except LabError as error:
        sys.exit(f"bench: {error}")
