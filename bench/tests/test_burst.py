"""The client that times the gateway, against the mock engine."""

import threading

import pytest

from strixbench.burst import Burst
from strixlab.commands import LabError
from strixlab.mockengine import Engine


@pytest.fixture
def engine():
    engine = Engine(0)
    engine.flowing.clear()
    yield engine
    engine.crash()


def test_the_first_token_is_timed_apart_from_the_last(engine):
    threading.Timer(0.5, engine.flowing.set).start()
    streams = Burst("key", streams=3, prompt_bytes=200, tokens=4).send_to(engine.server_address[1])
    assert len(streams) == 3
    assert all(0 < stream.first_token < stream.end - 0.1 for stream in streams)


def test_a_cut_stream_fails_the_benchmark(engine):
    threading.Timer(0.2, engine.crash).start()
    with pytest.raises(LabError, match="a stream has failed"):
        Burst("key", streams=1, prompt_bytes=200, tokens=4).send_to(engine.server_address[1])
