"""Requests that any server of the OpenAI API takes: standard fields, and a name that it knows."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from http.client import HTTPException, HTTPResponse
from typing import Any

from endpoint import MARK, Endpoint, Erred, Refused
from engine import Config, Engine
from proof import QUESTION, Chat, Task, task_named


@dataclass(frozen=True)
class NamingEndpoint(Endpoint):
    """Asks for the model as clients do, or else by a name that the server lists."""

    served_name: str
    accepted: list[str] = field(default_factory=list)

    @contextmanager
    def request(self, path: str, body: object, timeout: float) -> Iterator[HTTPResponse]:
        assert isinstance(body, dict), "every task posts an object"
        refusals = []
        with ExitStack() as connection:
            for name in self.accepted[:] or self.names(timeout):
                named = super().request(path.removesuffix(MARK), body | {"model": name}, timeout)
                try:
                    response = connection.enter_context(named)
                except (Refused, Erred) as refusal:
                    refusals.append(refusal)
                    continue
                self.accepted[:] = [name]
                yield response
                return
        raise refusals[0]

    def names(self, timeout: float) -> Iterator[str]:
        if self.served_name:
            yield self.served_name
        # Only the first: a server that lists several would load each one that it is asked for.
        yield from self.listed(timeout)[:1] or ([] if self.served_name else ["default"])

    def listed(self, timeout: float) -> list[str]:
        """Raises only if the server does not answer at all."""
        try:
            with super().request("/v1/models", None, timeout) as response:
                return [str(model["id"]) for model in json.load(response)["data"]]
        except OSError:
            raise
        except (Refused, HTTPException, ValueError, LookupError, TypeError):
            return []


class OnlyChat(Chat):
    def probe(self, options: dict[str, Any], timeout: float) -> None:
        self.chat("Say hello.", 1, timeout)

    def prove(self, timeout: float) -> dict[str, Any]:
        text = self.name_capital(timeout)
        right = "paris" in text.lower()
        return {"prompt": QUESTION, "text": text, "chat": text, "makesSense": right}


class Client:
    """The model's task. It remembers whether the server owes the answer to a probe."""

    def __init__(self, engine: Engine, config: Config) -> None:
        self.endpoint = NamingEndpoint(config["socket"], config["servedName"])
        self.task: Task = (
            OnlyChat(self.endpoint, engine)
            if config["task"] == "chat"
            else task_named(config["task"], self.endpoint, engine)
        )
        self.unanswered = False

    def probe(self, options: dict[str, Any], timeout: float) -> None:
        self.unanswered = True
        self.task.probe(options, timeout)
        self.unanswered = False

    def prove(self, timeout: float) -> dict[str, Any]:
        return self.task.prove(timeout) | {"acceptedName": "".join(self.endpoint.accepted)}
