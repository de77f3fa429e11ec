"""How the supervisors start a server's ranks, and restart them after a crash or a hang."""

import socket
import time

import pytest
from supervisor_pair import eventually, free_port, opened, prints


@pytest.fixture
def pair():
    with opened() as pair:
        yield pair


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
