"""Which of llama.cpp's slots a probe may take."""

import importlib
import io
import json
from contextlib import nullcontext
from http.client import HTTPException
from types import SimpleNamespace

import pytest
from test_program import SOURCES


@pytest.fixture
def options_with(monkeypatch):
    for folder in SOURCES:
        monkeypatch.syspath_prepend(folder)
    engine = importlib.import_module("supervisor").Llama()

    def options(*slots):
        """Each slot is its cached tokens, and whether it is busy."""
        page = [
            {"id": n, "n_prompt_tokens": tokens, "is_processing": busy}
            for n, (tokens, busy) in enumerate(slots)
        ]
        server = SimpleNamespace(request=lambda *_: nullcontext(io.StringIO(json.dumps(page))))
        return engine.probe_options(server, 1)

    return options


def test_a_probe_takes_only_a_slot_that_holds_no_conversation(options_with):
    assert options_with((9000, False), (5, True), (5, False)) == {"id_slot": 2}
    assert options_with((9000, False)) is None
    assert options_with((9000, False), (700, False)) is None


@pytest.mark.parametrize(("cached", "sent"), [((9000, 5), [{"id_slot": 1}]), ((9000, 700), [])])
def test_a_check_of_the_watch_drops_no_conversation(options_with, cached, sent):
    probes = []
    engine = SimpleNamespace(
        signs_of_work=(),
        probe_options=lambda *_: options_with(*((tokens, False) for tokens in cached)),
    )
    server = SimpleNamespace(request=lambda *_: nullcontext(io.BytesIO()))
    task = SimpleNamespace(probe=lambda options, _: probes.append(options))

    assert importlib.import_module("watchdog").Watchdog(engine, server, task, 4).sees_work()
    assert probes == sent


def test_a_busy_slot_without_progress_is_not_taken_for_an_idle_server(options_with):
    with pytest.raises(HTTPException):
        options_with((9000, True))
