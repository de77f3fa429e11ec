"""Measures the server on this node. installed.py runs it, with a verb.

The request's "dialect" says where an engine keeps what the OpenAI API lacks. Exits with AWAY if the
server does not answer.
"""

import fcntl
import json
import os
import random
import secrets
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from http.client import HTTPException
from pathlib import Path
from statistics import mean
from typing import Any

from endpoint import MARK, NO_ANSWER, Endpoint, Erred, Refused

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
    timings: dict[str, float] = field(default_factory=dict)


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

    def ask(self, path: str, body: object = None, timeout: int = 300) -> Any:
        with self.endpoint.request(path + MARK, body, timeout if body else 30) as response:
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

    def reply(self, body: dict[str, Any]) -> Any:
        """A server may also fail at an answer that it cannot parse."""
        try:
            return self.ask("/v1/chat/completions", body, LONGEST_ROUND)
        except (Refused, Erred) as refusal:
            return {"refusal": str(refusal)}

    def claim(self, name: str, start: str, number: int) -> dict[str, int]:
        """Takes the first set from this number on that this start of the server has not seen."""
        file = Path(os.environ.get("XDG_RUNTIME_DIR", f"/run/user/{os.getuid()}"), f"{name}.sets")
        seen = json.loads(file.read_text()).get(start, []) if file.exists() else []
        while number in seen:
            number += 1
        draft = file.with_suffix(".new")
        draft.write_text(json.dumps({start: [*seen, number]}))
        draft.replace(file)
        return {"number": number}

    def count(self, texts: list[str]) -> dict[str, list[int]]:
        return {"counts": [len(self.tokens(text)) for text in texts]}

    def turn(self, path: str, bodies: list[dict[str, Any]], paths: list[str]) -> Any:
        try:
            streams, around = self.round(path, bodies, paths)
        except (Refused, Erred) as refusal:
            return {"refusal": str(refusal)}
        return {"streams": [asdict(each) for each in streams]} | around

    def measure(self, prompt: int, output: int, concurrency: int, paths: list[str]) -> Any:
        forced = {"max_tokens": output, "min_tokens": output, "ignore_eos": True}
        bodies = [forced | {"prompt": self.unseen_prompt(prompt)} for _ in range(concurrency)]
        streams, around = self.round("/v1/completions", bodies, paths)
        for each in streams:
            # An engine may put a token of its own before the prompt.
            counted = each.prompt_tokens - prompt in (0, 1) and each.output_tokens == output
            if not counted or each.first == each.last:
                raise Refused(
                    f"Of {prompt} tokens to read and {output} to write, the server counts"
                    f" {each.prompt_tokens} and {each.output_tokens}"
                    + (", which came in one part" if each.first == each.last else "")
                )
        return figures(streams) | around

    def round(self, path: str, bodies: list[Any], paths: list[str]) -> tuple[list[Stream], Any]:
        """Requests side by side, and the pages at these paths as they were before and after."""
        started, before = time.monotonic(), self.pages(paths)
        with ThreadPoolExecutor(len(bodies)) as pool:
            streams = list(pool.map(lambda body: self.stream(path, body), bodies))
        after, seconds = self.pages(paths), time.monotonic() - started
        return streams, {"before": before, "after": after, "seconds": seconds}

    def unseen_prompt(self, length: int) -> list[int]:
        """It opens with a random number, so no cache holds any block of it."""
        text = f"{random.getrandbits(48)}."
        for _ in range(length // 7 + 1):
            text += "".join(" " + random.choice(phrase.split("|")) for phrase in PHRASES)
        return self.tokens(text)[:length]

    def tokens(self, text: str) -> list[int]:
        tokens: list[int] = self.ask("/tokenize", {self.dialect["text"]: text})["tokens"]
        return tokens

    def stream(self, path: str, body: dict[str, Any]) -> Stream:
        body = body | self.dialect["uncached"]
        body |= {"stream": True, "stream_options": {"include_usage": True}}
        if "salt" in self.dialect:
            body[self.dialect["salt"]] = secrets.token_hex()
        timings: dict[str, Any] = {}
        arrivals, usage, sent = [], None, time.monotonic()
        with self.endpoint.request(path + MARK, body, LONGEST_ROUND) as response:
            for line in response:
                if line.startswith(b"data: {"):
                    now, chunk = time.monotonic(), json.loads(line[6:])
                    if "error" in chunk:
                        raise Erred(json.dumps(chunk["error"]))
                    arrivals += [now] * len(chunk["choices"])
                    usage = chunk.get("usage") or usage
                    timings = chunk.get("timings") or timings
        if not usage or not arrivals:
            raise HTTPException("the stream ended early")
        counted = usage["prompt_tokens"], usage["completion_tokens"]
        return Stream(*counted, sent, arrivals[0], arrivals[-1], timings)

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
