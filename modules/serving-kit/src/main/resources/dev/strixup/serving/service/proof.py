"""The requests that show a model to work: a cheap probe, and a proof whose answer is judged."""

import json
import math
import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from endpoint import MARK, Endpoint, Erred, Refused
from engine import Engine

PROMPT = "The capital of France is"
QUESTION = "What is the capital of France?"
MONTHS = "The months are January, February, March, April,"
UNRELATED, RELATED = "Stir the soup until the onions are soft.", "Paris is the capital of France."
TRIES = 3

T = TypeVar("T")


def retried(request: Callable[[], T]) -> T:
    """A healthy server may fail about one in fifty chats that overlap others."""
    for _ in range(TRIES - 1):
        with suppress(Erred):
            return request()
        time.sleep(1)
    return request()


def post(endpoint: Endpoint, path: str, body: object, timeout: float) -> Any:
    with endpoint.request(path + MARK, body, timeout) as response:
        return json.load(response)


class Task(Protocol):
    """What a model is for."""

    def probe(self, options: dict[str, Any], timeout: float) -> None:
        """Makes the server do the least real work. The options are the engine's own."""

    def prove(self, timeout: float) -> dict[str, Any]:
        """What the model answered, and under makesSense whether that is right."""


@dataclass(frozen=True)
class Chat:
    endpoint: Endpoint
    engine: Engine

    def probe(self, options: dict[str, Any], timeout: float) -> None:
        self.stream(options | {"prompt": PROMPT}, 1, timeout)

    def prove(self, timeout: float) -> dict[str, Any]:
        # The chat is first: if it failed because the server is ending, so does the completion.
        proof = self.try_chat(timeout) | {"prompt": PROMPT}
        tokens = self.engine.proof_tokens
        proof["text"] = retried(lambda: self.stream({"prompt": PROMPT}, tokens, timeout))
        right = "paris" in proof["text"].lower() or self.knows_months(timeout)
        if not right and proof.get("chats"):
            # Some models make sense only in a chat.
            proof["chat"] = self.name_capital(timeout)
            right = "paris" in proof["chat"].lower()
        return proof | {"makesSense": right}

    def knows_months(self, timeout: float) -> bool:
        """The smallest models know no capitals."""
        text = retried(lambda: self.stream({"prompt": MONTHS}, 8, timeout))
        return bool(re.match(r"\W*May\W+June\W+July", text))

    def name_capital(self, timeout: float) -> str:
        """With the model's reasoning, since some think aloud before they answer."""
        try:
            message = self.chat(QUESTION, 200, timeout)["choices"][0]["message"]
        except (Refused, Erred, LookupError):
            return ""
        parts = ("reasoning", "reasoning_content", "content")
        return "".join(filter(None, map(message.get, parts)))

    def chat(self, text: str, tokens: int, timeout: float) -> Any:
        messages = [{"role": "user", "content": text}]
        body = {"messages": messages, "max_tokens": tokens, "temperature": 0}
        return retried(lambda: post(self.endpoint, "/v1/chat/completions", body, timeout))

    def stream(self, request: dict[str, Any], tokens: int, timeout: float) -> str:
        """Streams a completion, as most clients do."""
        body = request | {
            "max_tokens": tokens,
            "min_tokens": tokens,
            "temperature": 0,
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        text, count = "", 0
        with self.endpoint.request(f"/v1/completions{MARK}", body, timeout) as response:
            for line in response:
                if line.startswith(b"data: {"):
                    chunk = json.loads(line[6:])
                    if "error" in chunk:
                        raise Erred(f"/v1/completions ended with {json.dumps(chunk)[:500]}")
                    text += "".join(choice["text"] for choice in chunk.get("choices", []))
                    count = (chunk.get("usage") or {}).get("completion_tokens", count)
        if not count:
            raise Erred("/v1/completions ended without a token")
        return text

    def try_chat(self, timeout: float) -> dict[str, Any]:
        """A chat needs a template, a parser and a vocabulary that nothing else does.

        Only the server knows whether a model can chat: it may have a template of its own.
        """
        try:
            answer = self.chat("Say hello.", 8, timeout)
        except (Refused, Erred) as error:
            if self.engine.cannot_chat(str(error)):
                return {"chats": False}
            return {"chatFailure": str(error)}
        if not answer.get("choices"):
            return {"chatFailure": json.dumps(answer)[:500]}
        return {"chats": True}


@dataclass(frozen=True)
class Scoring:
    """An embedding or reranking model must score a question's answer above another text."""

    endpoint: Endpoint

    def scores(self, options: dict[str, Any], timeout: float) -> list[float]:
        """Of the unrelated text, and then of the related one."""
        raise NotImplementedError

    def probe(self, options: dict[str, Any], timeout: float) -> None:
        self.scores(options, timeout)

    def prove(self, timeout: float) -> dict[str, Any]:
        scores = retried(lambda: self.scores({}, timeout))
        texts = zip((UNRELATED, RELATED), scores, strict=True)
        shown = [{"text": text, "score": str(score)} for text, score in texts]
        return {"query": QUESTION, "scores": shown, "makesSense": scores[1] > scores[0]}

    def results(self, path: str, body: object, key: str, timeout: float) -> list[dict[str, Any]]:
        answer = post(self.endpoint, path, body, timeout)
        if not answer.get(key):
            raise Erred(f"{path} answered {json.dumps(answer)[:500]}")
        return sorted(answer[key], key=lambda result: result["index"])


def number(value: float | None) -> float:
    """A server may write null for a value that is not a number."""
    return math.nan if value is None else value


class Embedding(Scoring):
    def scores(self, options: dict[str, Any], timeout: float) -> list[float]:
        body = options | {"input": [QUESTION, UNRELATED, RELATED]}
        query, *texts = (
            [number(value) for value in result["embedding"]]
            for result in self.results("/v1/embeddings", body, "data", timeout)
        )
        return [cosine(query, text) for text in texts]


def cosine(left: list[float], right: list[float]) -> float:
    lengths = math.hypot(*left) * math.hypot(*right)
    return sum(a * b for a, b in zip(left, right, strict=True)) / (lengths or math.nan)


class Rerank(Scoring):
    def scores(self, options: dict[str, Any], timeout: float) -> list[float]:
        body = options | {"query": QUESTION, "documents": [UNRELATED, RELATED]}
        results = self.results("/v1/rerank", body, "results", timeout)
        return [number(result["relevance_score"]) for result in results]


def task_named(name: str, endpoint: Endpoint, engine: Engine) -> Task:
    if name == "chat":
        return Chat(endpoint, engine)
    return {"embedding": Embedding, "rerank": Rerank}[name](endpoint)
