"""The lab's delay line, on which the benchmark's distant nodes rest."""

import time

import pytest

ROUND_TRIP_MILLIS = 300


@pytest.fixture(scope="module")
def node(new_lab):
    return new_lab("--no-serving", "--nodes", 1).nodes[0]


def test_a_delayed_link_holds_every_answer_back_and_loses_nothing(node):
    node.lab("delay", 1, ROUND_TRIP_MILLIS)
    text = "\n".join(map(str, range(500_000)))

    started = time.monotonic()
    assert node("cat", stdin=text) == text

    # No login gets by with fewer round trips than this.
    assert time.monotonic() - started >= 5 * ROUND_TRIP_MILLIS / 1000


def test_a_negative_delay_is_refused(node):
    assert "negative" in node.lab("delay", 1, -1, expect=2).stderr
