"""A client of the server on this node: the proof by completion, and the watch for hangs."""

import json
import re
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException, HTTPResponse
from typing import Any

PROMPT = "The capital of France is"
QUESTION = "What is the capital of France?"
# The smallest models know no capitals.
MONTHS = "The months are January, February, March, April,"
# Tells these requests from the users' in the access log.
MARK = "?strixup"
# The cache's use grows during a long prefill, when no token is counted yet.
SIGNS_OF_WORK = (
    "vllm:generation_tokens_total",
    "vllm:prompt_tokens_total",
    "vllm:kv_cache_usage_perc",
)
# How vLLM refuses a chat with a model that only completes text.
NO_TEMPLATE = "you must provide a chat template"
NO_ANSWER = (OSError, HTTPException, ValueError)


class Refused(Exception):
    """The server runs, and will never answer this request."""


class Erred(HTTPException):
    """The server failed at this request. It may be about to end."""


@dataclass(frozen=True)
class Endpoint:
    host: str
    port: int
    key: str

    @contextmanager
    def request(self, path: str, body: object, timeout: float) -> Iterator[HTTPResponse]:
        headers = {"Content-Type": "application/json"}
        if self.key:
            headers["Authorization"] = f"Bearer {self.key}"
        with closing(HTTPConnection(self.host, self.port, timeout=timeout)) as connection:
            if body is None:
                connection.request("GET", path, headers=headers)
            else:
                connection.request("POST", path, json.dumps(body), headers)
            response = connection.getresponse()
            if response.status != 200:
                answer = f"{response.status} for {path}: {response.read(500)!r}"
                if response.status == 500:
                    raise Erred(answer)
                lasting = response.status < 500 and response.status != 429
                raise Refused(answer) if lasting else HTTPException(answer)
            yield response

    def prove(self, tokens: int, timeout: float) -> dict[str, Any]:
        """A chat and a completion, and whether the model makes sense."""
        # The chat is first: if it failed because the server is ending, so does the completion.
        proof = self.chat(timeout) | self.complete(tokens, timeout)
        right = "paris" in proof["text"].lower() or bool(
            re.match(r"\W*May\W+June\W+July", self.complete(8, timeout, MONTHS)["text"])
        )
        if not right and proof.get("chats"):
            proof["answer"] = self.ask(timeout)
            right = "paris" in proof["answer"].lower()
        return proof | {"right": right}

    def ask(self, timeout: float) -> str:
        """Some models make sense only in a chat, and some think aloud before they answer."""
        messages = [{"role": "user", "content": QUESTION}]
        body = {"messages": messages, "max_tokens": 200, "temperature": 0}
        with self.request(f"/v1/chat/completions{MARK}", body, timeout) as response:
            message = json.load(response)["choices"][0]["message"]
        parts = ("reasoning", "reasoning_content", "content")
        return "".join(message.get(part) or "" for part in parts)

    def complete(self, tokens: int, timeout: float, prompt: str = PROMPT) -> dict[str, Any]:
        """Streams a completion, as most clients do."""
        body = {
            "prompt": prompt,
            "max_tokens": tokens,
            "min_tokens": tokens,
            "temperature": 0,
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        text, model, count = "", "", 0
        with self.request(f"/v1/completions{MARK}", body, timeout) as response:
            for line in response:
                if line.startswith(b"data: {"):
                    chunk = json.loads(line[6:])
                    for choice in chunk.get("choices", []):
                        text += choice["text"]
                    if chunk.get("usage"):
                        model, count = chunk["model"], chunk["usage"]["completion_tokens"]
        if not count:
            raise HTTPException("the completion ended without a token")
        return {"model": model, "prompt": prompt, "text": text}

    def chat(self, timeout: float) -> dict[str, Any]:
        """Tries a chat, which needs a template, a parser and a vocabulary that nothing else does.

        Only the server knows whether a model can chat: vLLM has templates of its own for some.
        """
        body = {"messages": [{"role": "user", "content": "Say hello."}], "max_tokens": 8}
        try:
            with self.request(f"/v1/chat/completions{MARK}", body, timeout) as response:
                answer = json.load(response)
        except (Refused, Erred) as error:
            return {"chats": False} if NO_TEMPLATE in str(error) else {"chatFailure": str(error)}
        if not answer.get("choices"):
            return {"chatFailure": json.dumps(answer)[:500]}
        return {"chats": True}

    def work_done(self, timeout: float) -> list[str]:
        try:
            with self.request(f"/metrics{MARK}", None, timeout) as response:
                lines = response.read().decode().splitlines()
        except Refused:
            return []
        return [line for line in lines if line.startswith(SIGNS_OF_WORK)]

    def asks_for_key(self, timeout: float) -> bool:
        try:
            with Endpoint(self.host, self.port, "").request("/invocations", {}, timeout):
                return False
        except Refused as refusal:
            return str(refusal).startswith("401")


class Watch(threading.Thread):
    """Notes when the server last did real work. /health answers even in a deadlock.

    A busy server shows work in its counters, and may keep a probe queued for long. An idle one is
    asked for one token.
    """

    def __init__(self, endpoint: Endpoint, hang_seconds: float) -> None:
        super().__init__(daemon=True)
        self.endpoint, self.hang_seconds = endpoint, hang_seconds
        self.last_work = 0.0
        self.fault = ""
        self.ended = threading.Event()

    def allow(self, hang_seconds: float) -> None:
        """A new limit counts from now: the last probe may be longer ago than a lower one."""
        if hang_seconds != self.hang_seconds:
            self.hang_seconds, self.last_work = hang_seconds, time.monotonic()

    def pause(self) -> bool:
        """Waits for the next probe's turn, however the limit changes. False if the round ends."""
        since = time.monotonic()
        while (left := since + self.interval() - time.monotonic()) > 0:
            if self.ended.wait(min(left, 1)):
                return False
        return True

    def interval(self) -> float:
        return self.hang_seconds / 10 if self.last_work else 0.5

    def run(self) -> None:
        counters: list[str] = []
        while self.pause():
            timeout = self.hang_seconds / 2
            try:
                before, counters = counters, self.endpoint.work_done(timeout)
                if not self.last_work and self.endpoint.key:
                    self.check_key(timeout)
                if not self.last_work or counters == before:
                    self.endpoint.complete(1, timeout)
                    counters = self.endpoint.work_done(timeout)
                self.last_work = time.monotonic()
            except Refused as refusal:
                self.fault = str(refusal)
            except NO_ANSWER:
                continue

    def check_key(self, timeout: float) -> None:
        if not self.endpoint.asks_for_key(timeout):
            raise Refused("/invocations answers without the API key")
