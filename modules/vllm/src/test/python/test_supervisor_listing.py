"""When the supervisor tells the gateway that a server is open, and the proof behind that."""

import json

import pytest
from supervisor_pair import PARIS, opened, prints


@pytest.fixture
def pair():
    with opened() as pair:
        yield pair


def test_a_server_is_listed_as_starting_until_it_has_answered_and_unlisted_at_its_end(pair):
    (pair.folder / "stuck").touch()
    pair.start(0, capacity=128, bytes=7)
    pair.reaches("waiting")
    assert pair.listing()["state"] == "starting"
    pair.start(1)
    pair.reaches("probing")
    assert pair.listing()["state"] == "starting"

    (pair.folder / "stuck").unlink()
    listed = pair.is_listed("open")
    del listed["since"]
    assert listed == {
        "state": "open",
        "failure": "",
        "model": "m",
        "served_name": "local",
        "number": 0,
        "slots": 1,
        "order": "",
        "has_memory": True,
        "unproven": False,
        "capacity": 128,
        "node": "head",
        "nodes": ["head", "worker"],
        "bytes": 7,
        "on_demand": False,
        "socket": str(pair.socket),
        "candidate": False,
    }

    pair.stop(0)
    assert pair.verb("clean").returncode == 0
    assert pair.listing() == {}


def test_a_server_that_crashes_is_listed_as_failed_also_while_it_loads_again(pair):
    pair.start(0, nodes=["head"], server=prints("torch.OutOfMemoryError: HIP out of memory", 1))
    failed = pair.is_listed("failed")
    assert failed["failure"] == "The model does not fit in memory (on head)"
    pair.reaches("backing-off")
    pair.reaches("loading")
    assert pair.listing() == failed | {"has_memory": True}


def test_a_server_that_has_lost_a_worker_is_listed_as_failed_until_it_answers_again(pair):
    pair.start(1)
    pair.start(0)
    pair.is_listed("open")
    pair.stop(1)
    pair.reaches("waiting")
    assert pair.listing()["state"] == "failed"
    pair.start(1)
    pair.is_listed("open")


def test_nonsense_is_not_opened_to_clients_until_a_waiver_which_needs_no_restart(pair):
    pair.answer({})
    pair.start(0, nodes=["head"])
    assert pair.reaches("serving")["doubt"] == "The model's answers make no sense"
    assert pair.listing()["state"] == "failed"
    assert pair.listing()["failure"] == "The model's answers make no sense"

    started = pair.socket.stat().st_ctime_ns
    pair.allow(60, any_answer=True)
    assert pair.is_listed("open")["failure"] == ""
    assert pair.socket.stat().st_ctime_ns == started


def test_no_waiver_opens_a_server_whose_chats_fail_and_it_opens_once_they_work(pair):
    pair.write("chat", "400 no vocabulary")
    pair.start(0, nodes=["head"], hang_seconds=10)
    pair.allow(10, any_answer=True)
    assert "fails a chat" in pair.is_listed("failed")["failure"]
    pair.answer(PARIS)
    pair.is_listed("open")


def test_a_model_that_misses_the_first_question_may_pass_with_another(pair):
    def makes_sense(texts, chat=None):
        pair.answer(texts, chat)
        return pair.proof()["makesSense"]

    pair.start(0, nodes=["head"], hang_seconds=86400)
    pair.reaches("serving")
    assert makes_sense(PARIS)
    assert makes_sense({"April,": " May, June, July,"})
    assert makes_sense({}, {"content": None, "reasoning": "Paris."})
    assert not makes_sense({"is": " Lyon", "April,": " June, May"}, {"content": "Lyon"})
    assert pair.proof()["chat"] == "Lyon"


def test_the_proof_tells_a_model_that_cannot_chat_from_a_chat_that_fails(pair):
    def proof(chat):
        (pair.folder / "chat").write_text(chat)
        return pair.proof()

    pair.start(0, nodes=["head"])
    pair.reaches("serving")
    assert proof('200 {"choices": [{"message": {"content": null}}]}')["chats"] is True
    assert proof("400 so you must provide a chat template")["chats"] is False
    for failure in ("500 no vocabulary", "400 no vocabulary", '200 {"error": "no vocabulary"}'):
        assert "no vocabulary" in proof(failure)["chatFailure"]
    assert proof('500 once\n500 twice\n200 {"choices": [{"message": {}}]}')["chats"] is True


def embeddings(*vectors):
    return {"data": [{"index": n, "embedding": each} for n, each in enumerate(vectors)]}


def ranking(*scores):
    """Servers list the best first."""
    results = [{"index": n, "relevance_score": score} for n, score in enumerate(scores)]
    return {"results": results[::-1]}


@pytest.mark.parametrize(
    ("task", "answer", "scores", "state"),
    [
        ("embedding", embeddings([1, 0], [0, 1], [3, 4]), ["0.0", "0.6"], "open"),
        ("embedding", embeddings([1, 0], [0, 0], [None, None]), ["nan", "nan"], "failed"),
        ("rerank", ranking(-9.5, None), ["-9.5", "nan"], "failed"),
        ("rerank", ranking(0.8, 0.8), ["0.8", "0.8"], "failed"),
    ],
)
def test_a_model_that_scores_is_probed_and_proven_with_its_own_request(
    pair, task, answer, scores, state
):
    (pair.folder / "stuck").touch()
    (pair.folder / "scores").write_text(json.dumps(answer))
    pair.start(0, nodes=["head"], task=task)
    pair.reaches("serving")

    assert [row["score"] for row in pair.proof()["scores"]] == scores
    assert pair.listing()["state"] == state
