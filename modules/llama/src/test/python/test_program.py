"""What the supervisor learns from llama.cpp's output, and what it passes on to the journal."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

MODULES = Path(__file__).parents[4]
CAPTURES = MODULES.parent.parent / "shared/captures/llama-log"
SOURCES = (
    MODULES / "llama/src/main/resources/dev/strixup/llama/server",
    MODULES / "serving-kit/src/main/resources/dev/strixup/serving/service",
    MODULES / "containers/src/main/resources/dev/strixup/containers",
)
FOLLOW = """
import json, sys
from stage import Stage
from supervisor import Llama
stages = {"server": ["cat", sys.argv[1]]}
stage = Stage("server", Llama(), {"knownErrors": [], "gpu": True, "stages": stages})
stage.reader.join()
learnt = stage.log.facts() | {"rdma": stage.log.over_rdma, "noGpu": stage.failure(ended=False)}
print(json.dumps(learnt))
"""
needs_captures = pytest.mark.skipif(not CAPTURES.is_dir(), reason="no captures")


def follow(log):
    """The lines that reach the journal, and what was learnt."""
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, SOURCES))}
    output = subprocess.check_output([sys.executable, "-Bc", FOLLOW, log], env=env, text=True)
    *shown, learnt = output.splitlines()
    return shown, json.loads(learnt)


def test_the_journal_gets_the_load_each_requests_speed_and_a_crash(tmp_path: Path) -> None:
    placement = ["I offloaded 9/9 layers to GPU", "I RPC0[192.0.2.2:500] model buffer size = 2 MiB"]
    load = [*placement, "I srv listening on http://192.0.2.1:80"]
    speeds = ["I prompt eval time = 9.00 ms / 3 tokens", "I   eval time = 80.00 ms / 4 tokens"]
    crash = "rpc.cpp:1: Remote RPC server crashed"
    stamped = [f"0.01.000.001 {line}" for line in (*load, "I slot is empty", *speeds)]
    (tmp_path / "log").write_text("\n".join([*stamped, crash]))
    shown, learnt = follow(tmp_path / "log")
    assert learnt["placement"] == placement
    assert shown == [*load, *speeds, crash]


@needs_captures
def test_a_load_tells_the_placement_and_a_request_only_its_speed():
    shown, learnt = follow(CAPTURES / "verbose-server.txt")
    assert [line.split("load_tensors:")[1].split()[0] for line in learnt["placement"]] == [
        *("offloaded", "CPU", "RPC0[127.0.0.1:38452]", "RPC0[127.0.0.1:38453]")
    ]
    assert "listening on" in shown[-3]
    assert all("eval time" in line for line in shown[-2:])


@needs_captures
def test_a_crash_after_the_load_reaches_the_journal():
    shown, _ = follow(CAPTURES / "killed-server.txt")
    assert "Remote RPC server crashed" in shown[-2]


@pytest.mark.parametrize(
    ("last_connection", "rdma"),
    [("RDMA probed: dev=rxe0\nRDMA activated: qpn=17->18", True), ("RDMA probed: dev=rxe0", False)],
)
def test_only_the_last_connection_shows_the_transport(tmp_path, last_connection, rdma):
    accepted = "Accepted client connection\n"
    (tmp_path / "log").write_text(
        f"{accepted}RDMA activated: qpn=1->2\n{accepted}{last_connection}"
    )
    assert follow(tmp_path / "log")[1]["rdma"] == rdma


FREE = "(126976 MiB, 120000 MiB free)"
ON_HEAD = "0.00.051.304 I cmn  common_param:   - {} : any " + FREE + "\n"


@pytest.mark.parametrize(
    ("listing", "lacking"),
    [
        (f"Devices:\n  CPU: AMD RYZEN AI MAX+ 395 {FREE}\n", True),
        (f"Devices:\n  Vulkan0: llvmpipe (LLVM 21, 256 bits) {FREE}\n", True),
        (f"Devices:\n  ROCm0: Radeon 8060S Graphics {FREE}\n", False),
        (f"Devices:\n  Vulkan0: Radeon 8060S Graphics (RADV GFX1151) {FREE}\n", False),
        (ON_HEAD.format("CPU") + ON_HEAD.format("RPC0"), True),
        (ON_HEAD.format("CPU") + ON_HEAD.format("RPC0") + ON_HEAD.format("ROCm0"), False),
        ("", False),
    ],
)
def test_a_node_that_lists_no_gpu_fails(tmp_path, listing, lacking):
    (tmp_path / "log").write_text(f"Starting\n{listing}  transport      : TCP\n")
    assert bool(follow(tmp_path / "log")[1]["noGpu"]) == lacking


@needs_captures
@pytest.mark.parametrize("log", ["good-rpc0.txt", "verbose-server.txt"])
def test_real_logs_of_a_machine_without_a_gpu_show_that(log):
    assert "AMD EPYC" in follow(CAPTURES / log)[1]["noGpu"]["evidence"]
