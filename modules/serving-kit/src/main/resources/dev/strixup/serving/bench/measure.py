"""Measures the server on this node. installed.py runs it, with a verb.

The request's "dialect" says where an engine keeps what the OpenAI API lacks. Exits with AWAY if the
server does not answer.
"""

import fcntl
import json
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from http.client import HTTPException
from statistics import mean
from typing import Any

from endpoint import MARK, NO_ANSWER, Endpoint, Refused

AWAY = 3
LONGEST_ROUND = 3600
# Plain sentences, since random tokens would mislead experts' routing and speculation.
PHRASES = (
    "The old miller|A young engineer|Her brother|The harbour master|Nobody in town|Our teacher",
    "carefully|never|once again|at last|in secret|without a word",
    "repaired|described|sold|measured|painted|forgot",
    "the wooden bridge|a copper kettle|the northern road|every lamp|his small boat|the map",
    "before the storm.|in the spring.|after supper.|for the fair.|by the river.|that same year.",
)


@dataclass(frozen=True)
class Stream:
    """One request, with its counts as the server gives them and its moments on one clock."""

    prompt_tokens: int
    output_tokens: int
    sent: float
    first: float
    last: float


def figures(streams: list[Stream]) -> dict[str, float]:
    """A request's first token belongs to its prompt's time."""
    reading = max(each.first for each in streams) - min(each.sent for each in streams)
    writing = max(each.last for each in streams) - min(each.first for each in streams)
    return {
        "promptTokensPerSecond": sum(each.prompt_tokens for each in streams) / reading,
        "tokensPerSecond": sum(each.output_tokens - 1 for each in streams) / writing,
        "firstTokenMillis": 1000 * mean(each.first - each.sent for each in streams),
    }


@dataclass(frozen=True)
class Server:
    endpoint: Endpoint
    dialect: dict[str, Any]

    def ask(self, path: str, body: object = None) -> Any:
        with self.endpoint.request(path + MARK, body, 300 if body else 30) as response:
            return json.load(response)

    def look_up(self, what: str) -> Any:
        path, *keys = self.dialect[what]
        value = self.ask(path)
        for key in keys:
            value = value[key]
        return value

    def served(self) -> dict[str, Any]:
        return {what: self.look_up(what) for what in ("model", "context", "version")}

    def answers(self, prompts: list[str], tokens: int) -> dict[str, str]:
        greedy = self.dialect["uncached"] | {"max_tokens": tokens, "temperature": 0}
        return {
            prompt: self.ask("/v1/completions", greedy | {"prompt": prompt})["choices"][0]["text"]
            for prompt in prompts
        }

    def chat_answers(self, prompts: list[str], tokens: int) -> dict[str, str]:
        """With the model's reasoning, if it has any. Empty if the model cannot chat."""
        greedy = self.dialect["uncached"] | {"max_tokens": tokens, "temperature": 0}
        texts = {}
        for prompt in prompts:
            messages = [{"role": "user", "content": prompt}]
            try:
                answer = self.ask("/v1/chat/completions", greedy | {"messages": messages})
            except Refused:
                return {}
            message = answer["choices"][0]["message"]
            parts = ("reasoning", "reasoning_content", "content")
            texts[prompt] = "\n".join(filter(None, map(message.get, parts)))
        return texts

    def measure(self, prompt: int, output: int, concurrency: int, paths: list[str]) -> Any:
        """The figures, and the pages at these paths as they were before and after."""
        prompts = [self.unseen_prompt(prompt) for _ in range(concurrency)]
        started, before = time.monotonic(), self.pages(paths)
        with ThreadPoolExecutor(concurrency) as pool:
            streams = list(pool.map(lambda tokens: self.stream(tokens, output), prompts))
        after, seconds = self.pages(paths), time.monotonic() - started
        return figures(streams) | {"before": before, "after": after, "seconds": seconds}

    def unseen_prompt(self, length: int) -> list[int]:
        """It opens with a random number, so no cache holds any block of it."""
        text = f"{random.getrandbits(48)}."
        for _ in range(length // 7 + 1):
            text += "".join(" " + random.choice(phrase.split("|")) for phrase in PHRASES)
        tokens: list[int] = self.ask("/tokenize", {self.dialect["text"]: text})["tokens"]
        return tokens[:length]

    def stream(self, prompt: list[int], output: int) -> Stream:
        body = self.dialect["uncached"] | {
            "prompt": prompt,
            "max_tokens": output,
            "min_tokens": output,
            "ignore_eos": True,
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        arrivals, usage, sent = [], None, time.monotonic()
        with self.endpoint.request("/v1/completions" + MARK, body, LONGEST_ROUND) as response:
            for line in response:
                if line.startswith(b"data: {"):
                    now, chunk = time.monotonic(), json.loads(line[6:])
                    if "error" in chunk:
                        raise HTTPException(json.dumps(chunk["error"]))
                    arrivals += [now] * len(chunk["choices"])
                    usage = chunk.get("usage") or usage
        if not usage:
            raise HTTPException("the stream ended early")
        counted = usage["prompt_tokens"], usage["completion_tokens"]
        # An engine may put a token of its own before the prompt.
        if counted[0] - len(prompt) not in (0, 1) or counted[1] != output or len(arrivals) < 2:
            raise Refused(
                f"Of {len(prompt)} tokens to read and {output} to write, the server counts"
                f" {counted[0]} and {counted[1]}, which came in {len(arrivals)} part(s)"
            )
        return Stream(*counted, sent, arrivals[0], arrivals[-1])

    def pages(self, paths: list[str]) -> dict[str, dict[str, str]]:
        answers = {}
        for path in paths:
            with self.endpoint.request(path + MARK, None, 300) as response:
                answers[path] = response.read().decode()
        return {"answers": answers}


def main(endpoint: Endpoint, _: object, request: dict[str, Any], verb: str) -> Any:
    server = Server(endpoint, request.pop("dialect"))
    with open("service.json") as file:
        if request.pop("alone", False):
            # A round whose connection was cut runs on, and would spoil its repeat.
            fcntl.flock(file, fcntl.LOCK_EX)
        try:
            return getattr(server, verb)(**request)
        except Refused as refusal:
            sys.exit(str(refusal))
        except NO_ANSWER as error:
            print(error, file=sys.stderr)
            sys.exit(AWAY)
