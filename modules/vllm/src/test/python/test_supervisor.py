"""Real supervisors on loopback, with small programs in place of the containers."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

HERE = Path(__file__).parent
SOURCE = HERE.parents[1] / "main/resources/dev/strixup/vllm/server"
PARTS = HERE.parents[3] / "serving-kit/src/main/resources/dev/strixup/serving/service"
SHARED = HERE.parents[4] / "modules/containers/src/main/resources/dev/strixup/containers"
IDLE = ["sleep", "600"]
PARIS = {"is": " Paris."}


def prints(text, code=0):
    return [sys.executable, "-c", f"print({text!r}); exit({code})"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


class Pair:
    def __init__(self, folder):
        self.folder, self.processes = folder, {}
        self.port = free_port()
        self.socket = folder / "0/strixup/sockets/vllm.sock"
        self.server = [sys.executable, f"{HERE}/scripted_server.py", f"{self.socket}", f"{folder}"]
        self.answer(PARIS)

    def answer(self, texts, chat=None):
        message = {"choices": [{"message": chat or {"content": "Hello"}}]}
        self.write("texts", json.dumps(texts))
        self.write("chat", f"200 {json.dumps(message)}")

    def write(self, name, text):
        """In one step, since the programs that read it may be running."""
        (self.folder / "draft").write_text(text)
        (self.folder / "draft").replace(self.folder / name)

    def start(self, rank, server=None, all_reduce=None, hang_seconds=60, **changes):
        home = self.folder / str(rank)
        service = home / "vllm"
        for source in (SOURCE, PARTS):
            shutil.copytree(source, service, dirs_exist_ok=True)
        for name in ("signatures.json", "known_errors.py"):
            shutil.copy(SHARED / name, service)
        config = {
            "model": "m",
            "task": "chat",
            "servedName": "local",
            "nodes": ["head", "worker"],
            "rank": rank,
            "cluster": "same",
            "head": "127.0.0.1",
            "port": self.port,
            "socket": "vllm.sock",
            "number": 0,
            "onDemand": False,
            "rdma": True,
            "stages": {
                "all-reduce": all_reduce or prints('via NET/IB/0\nall-reduce: {"ranks": 2}'),
                "server": server or (IDLE if rank else self.server),
            },
            "remove": ["true"],
            "section": "vllm",
            "checks": ["all-reduce"],
            "rankContainers": ["ours"],
            "reset": ["touch", f"{home}/ray-restarted"],
        }
        (service / "service.json").write_text(json.dumps(config | changes))
        if rank == 0:
            self.allow(hang_seconds)
        self.processes[rank] = subprocess.Popen(
            [sys.executable, service / "supervisor.py", "run"],
            env=os.environ | {"XDG_RUNTIME_DIR": str(home), "HOME": str(home)},
            start_new_session=True,
        )

    def allow(self, hang_seconds, any_answer=False):
        settings = {"hangSeconds": hang_seconds, "anyAnswer": any_answer}
        self.write("0/vllm/watch.json", json.dumps(settings))

    def stop(self, rank):
        process = self.processes.pop(rank)
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def verb(self, *words):
        command = [sys.executable, self.folder / "0/vllm/supervisor.py", *words]
        variables = {"XDG_RUNTIME_DIR": f"{self.folder}/0", "HOME": f"{self.folder}/0"}
        return subprocess.run(command, env=variables, stdout=subprocess.PIPE, check=False)

    def proof(self):
        return json.loads(self.verb("complete").stdout)

    def listing(self):
        file = self.folder / "0/strixup/servers/vllm.json"
        return json.loads(file.read_text()) if file.exists() else {}

    def is_listed(self, state):
        return eventually(lambda: (found := self.listing()).get("state") == state and found)

    def state(self):
        file = self.folder / "0/strixup/vllm.json"
        return json.loads(file.read_text()) if file.exists() else {}

    def reaches(self, phase):
        return eventually(lambda: (state := self.state()).get("phase") == phase and state)


@pytest.fixture
def pair():
    """The path of a test's own folder may be too long for a socket."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        pair = Pair(Path(folder))
        yield pair
        for rank in list(pair.processes):
            pair.stop(rank)


@pytest.mark.parametrize("lost", [0, 1])
def test_the_ranks_serve_again_once_a_lost_node_is_back(pair, lost):
    pair.start(1)
    pair.start(0)
    first = pair.reaches("serving")
    assert (first["allReduce"], first["rdma"]) == ({"ranks": 2}, True)
    pair.stop(lost)
    pair.start(lost)
    eventually(lambda: pair.state()["since"] > first["since"])
    assert "failure" not in pair.reaches("serving")


@pytest.mark.parametrize(
    ("signs", "code"), [([], 0), (["stuck", "busy"], 0), (["stuck"], 3), (["erring"], 3)]
)
def test_a_server_works_if_it_answers_or_its_counters_move_for_others(pair, signs, code):
    pair.start(1)
    pair.start(0, hang_seconds=600)
    pair.reaches("serving")
    for sign in signs:
        (pair.folder / sign).touch()

    assert pair.verb("works", "4").returncode == code


def test_a_worker_with_other_settings_is_not_admitted(pair):
    pair.start(0)
    pair.start(1, cluster="other", all_reduce=prints("stale", 1))
    waiting = pair.reaches("waiting")
    eventually((pair.folder / "1/strixup/vllm.json").exists)
    time.sleep(3)
    assert pair.state() == waiting


def test_the_head_starts_its_server_only_once_the_worker_listens(pair):
    address = ["127.0.0.1", free_port()]
    pair.start(0)
    pair.start(1, listens=address)
    eventually(lambda: pair.state().get("detail") == "starting the workers")
    time.sleep(1)
    assert pair.state()["phase"] == "checking"

    with socket.create_server(tuple(address)):
        pair.reaches("serving")


def test_a_socket_that_a_killed_server_left_is_not_in_the_way(pair):
    pair.socket.parent.mkdir(parents=True)
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind(str(pair.socket))
    pair.start(0, nodes=["head"])
    assert "failure" not in pair.reaches("serving")


def test_a_round_frees_only_the_shared_memory_of_its_own_ranks(pair):
    ours, *others = (pair.folder / f"0/strixup/shm{name}/segment" for name in (".ours", ".x", ""))
    for segment in (ours, *others):
        segment.parent.mkdir(parents=True)
        segment.touch()
    pair.start(0, nodes=["head"], server=prints("crashed", 1))

    eventually(lambda: not ours.exists())
    assert all(segment.exists() for segment in others)


def test_a_load_shows_its_last_line_without_the_prefix(pair):
    line = "(Worker pid=9) INFO 01-02 10:00:00 [a.py:1] Shard 3/9"
    pair.start(0, nodes=["head"], server=["sh", "-c", f"echo '{line}'; sleep 600"])
    eventually(lambda: pair.state().get("detail") == "Shard 3/9")


def test_a_fall_back_to_tcp_is_an_error_before_the_model_loads(pair):
    pair.start(0)
    pair.start(1, all_reduce=prints("Channel 00 : 0[0] -> 1[0] [send] via NET/Socket/0"))
    failure = pair.reaches("backing-off")["failure"]
    assert failure["node"] == "worker"
    assert "fell back to TCP" in failure["problem"]
    assert not (pair.folder / "polls").exists()


def test_a_server_that_cannot_start_backs_off_and_names_the_first_cause(pair):
    pair.start(0, server=prints("RuntimeError: Connection closed by peer", 1))
    pair.start(1, server=prints("torch.OutOfMemoryError: HIP out of memory" + "\nframe" * 99, 1))
    assert pair.reaches("backing-off")["detail"] == (
        "worker: The model does not fit in memory; next try after 5 s"
    )
    eventually(lambda: pair.state()["detail"].endswith("after 10 s"))


def test_a_fault_on_the_fabric_restarts_ray_so_that_it_looks_up_its_gid_again(pair):
    pair.start(0, server=prints("ibv_modify_qp failed with error No data available", 1))
    pair.start(1)
    eventually(lambda: len(list(pair.folder.glob("*/ray-restarted"))) == 2)


def test_a_silent_load_is_a_hang(pair):
    repeats = "while echo No available shared memory broadcast block; do sleep 0.2; done"
    pair.start(0, server=["sh", "-c", f"echo Capturing CUDA graphs; {repeats}"], hang_seconds=2)
    pair.start(1)
    failure = pair.reaches("backing-off")["failure"]
    assert "server hangs" in failure["problem"]
    assert failure["evidence"] == "Capturing CUDA graphs"
    assert "eager" in failure["remedy"]


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("ERROR [executor.py:1] AssertionError", "server hangs"),
        ("torch.OutOfMemoryError: HIP out of memory", "does not fit in memory"),
    ],
)
def test_a_hang_shows_the_error_that_a_living_worker_logged(pair, line, problem):
    pair.start(0, server=["sh", "-c", "echo Startup complete; sleep 600"], hang_seconds=2)
    pair.start(1, server=["sh", "-c", f"echo '{line}'; seq 99; sleep 600"])
    failure = pair.reaches("backing-off")["failure"]
    assert failure["node"] == "worker"
    assert problem in failure["problem"]
    assert failure["evidence"].startswith(line)


def test_a_busy_server_is_left_alone_and_a_stuck_one_is_restarted_with_ray(pair):
    pair.start(0, hang_seconds=4)
    pair.start(1)
    serving = pair.reaches("serving")
    for name in ("busy", "stuck"):
        (pair.folder / name).touch()
    polls = pair.folder / "polls"
    beyond_the_limit = polls.stat().st_size + 15
    eventually(lambda: polls.stat().st_size > beyond_the_limit)
    assert pair.state() == serving

    (pair.folder / "busy").unlink()
    assert "did no work" in pair.reaches("backing-off")["failure"]["problem"]
    eventually(lambda: len(list(pair.folder.glob("*/ray-restarted"))) == 2)


def test_a_new_limit_holds_for_the_server_that_runs(pair):
    pair.start(0, hang_seconds=86400)
    pair.start(1)
    serving = pair.reaches("serving")
    polls = pair.folder / "polls"
    under_the_new_limit = polls.stat().st_size + 4
    pair.allow(4)
    eventually(lambda: polls.stat().st_size > under_the_new_limit)
    assert pair.state() == serving

    (pair.folder / "stuck").touch()
    assert "no work for 4 s" in pair.reaches("backing-off")["failure"]["problem"]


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


@pytest.mark.parametrize("when", ["from the start", "later"])
def test_a_loaded_server_that_keeps_failing_its_probe_has_failed(pair, when):
    if when == "later":
        pair.start(0, nodes=["head"], hang_seconds=3)
        pair.reaches("serving")
    else:
        (pair.folder / "erring").touch()
        pair.start(0, nodes=["head"], hang_seconds=86400)
    (pair.folder / "erring").touch()

    failure = pair.reaches("backing-off")["failure"]
    assert failure["problem"].startswith("The server has loaded, but")
    assert failure["evidence"] == "500 for /v1/completions?strixup: no logits"


def test_the_lines_that_unanswered_probes_log_are_no_progress(pair):
    (pair.folder / "stuck").touch()
    pair.start(0, nodes=["head"], hang_seconds=2)
    pair.reaches("probing")
    assert "answered no request in 4 s" in pair.reaches("backing-off")["failure"]["problem"]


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


def test_a_round_starts_without_the_kernel_locks_of_the_last(pair):
    folder = pair.folder / "1/.cache/vllm/strixup-kernels/digest/aiter"
    kept = ["build/pa/include/lock_free.h", "build/pa/lib.so"]
    for name in (*kept, "build/pa/lock", "build/pa/lock.steal", "package/jit/build/lock_module_a"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    pair.start(0)
    pair.start(1)
    pair.reaches("serving")
    left = [str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()]
    assert sorted(left) == kept


def start_on_demand(pair, inputs="first", **changes):
    """The service's unit leaves a link that names its inputs."""
    link = pair.folder / "0/strixup-vllm.inputs"
    link.parent.mkdir(exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(inputs)
    (pair.folder / "0/strixup/vllm.json").unlink(missing_ok=True)
    pair.start(0, number=3, onDemand=True, **changes)


def give_order(pair, order):
    """Returns once the supervisor has seen it."""
    (pair.folder / "0/strixup/orders").mkdir(parents=True, exist_ok=True)
    pair.write("0/strixup/orders/3", order)
    eventually(lambda: pair.listing().get("order") == order)


def has_unloaded(pair):
    pair.reaches("unloaded")
    return eventually(lambda: not (found := pair.listing())["has_memory"] and found)


def test_an_on_demand_model_runs_on_every_node_only_between_its_orders(pair):
    pid = pair.folder / "pid"
    pair.start(1, server=["sh", "-c", f"echo $$ > {pid}; exec sleep 600"])
    start_on_demand(pair)
    assert has_unloaded(pair)["unproven"]
    assert not pid.exists()
    assert not pair.socket.exists()

    for turn in (1, 2):
        give_order(pair, f"load {turn}")
        listed = pair.is_listed("open")
        assert (listed["number"], listed["has_memory"]) == (3, True)
        rank = Path("/proc", eventually(lambda: pid.exists() and pid.read_text().strip()))
        assert rank.exists()

        give_order(pair, f"unload {turn}")
        listed = has_unloaded(pair)
        assert (listed["state"], listed["unproven"], listed["failure"]) == ("unloaded", False, "")
        assert not rank.exists()
        pid.unlink()


def test_a_load_is_given_up_at_an_order_to_unload_and_that_is_no_failure(pair):
    start_on_demand(pair, nodes=["head"], server=IDLE)
    give_order(pair, "load 1")
    pair.reaches("loading")
    assert pair.listing()["state"] == "starting"

    give_order(pair, "unload 1")

    assert has_unloaded(pair)["unproven"]
    assert not pair.state().get("failures")


@pytest.mark.parametrize(
    ("texts", "inputs", "kept"),
    [(PARIS, "first", True), (PARIS, "second", False), ({}, "first", False)],
)
def test_only_a_good_proof_outlasts_the_supervisor_and_only_for_the_same_inputs(
    pair, texts, inputs, kept
):
    pair.answer(texts)
    start_on_demand(pair, nodes=["head"])
    give_order(pair, "load 1")
    proof = pair.reaches("serving")["proof"]
    assert proof["makesSense"] == bool(texts)
    give_order(pair, "unload 1")
    has_unloaded(pair)
    pair.stop(0)

    start_on_demand(pair, inputs, nodes=["head"])

    assert has_unloaded(pair)["unproven"] != kept
    assert pair.state()["proof"] == (proof if kept else None)


def test_a_load_that_fails_frees_its_memory_and_asks_for_no_further_turn(pair):
    crash = prints("torch.OutOfMemoryError: HIP out of memory", 1)
    start_on_demand(pair, nodes=["head"], server=crash)
    give_order(pair, "load 1")
    assert "does not fit in memory" in pair.is_listed("failed")["failure"]

    give_order(pair, "unload 1")

    listed = has_unloaded(pair)
    assert "does not fit in memory" in listed["failure"]
    assert not listed["unproven"]
    assert pair.state()["failures"] >= 1
