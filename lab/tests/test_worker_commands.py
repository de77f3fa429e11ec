"""The daily commands run inside the worker, and behave as they would in a process of their own."""

import json
import os
import signal

import pytest

from engines import END_THE_COMMAND, LEAVE_A_COMMAND, background, cluster, kill
from harness import CHECKOUT, eventually, execute

LOADED = "-Xlog:class+load:file="


@pytest.fixture(scope="module")
def nodes(new_lab):
    return new_lab("--no-serving")


@pytest.fixture
def file(nodes, strixup, tmp_path):
    strixup("engine", "start")
    return cluster(nodes, tmp_path, "resident", "modules: [kernel]\n")


def test_a_command_sees_its_own_folder_and_variables_and_loads_no_framework(
    strixup, tmp_path, monkeypatch
):
    strixup("engine", "start")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "config").write_text('Match exec "test x$FAR = xyes"\n  Port 2222\n')
    (tmp_path / "cluster.yaml").write_text(
        "ssh: {config: config}\nnodes: a.invalid\nmodules: kernel\n"
    )
    # The launcher turns the JVM's logging off, so this is passed in the variable that comes last.
    log = {"_JAVA_OPTIONS": f"{LOADED}{tmp_path / 'classes'}"}

    for far, port in (("yes", 2222), ("no", 22)):
        assert strixup.json("validate", env=log | {"FAR": far})["nodes"][0]["port"] == port
    classes = (tmp_path / "classes").read_text()
    assert "CommandClient" in classes
    assert "org.apache.felix" not in classes

    assert strixup.json("validate", env=log | {"TZ": "Asia/Tokyo"})["nodes"][0]["port"] == 22
    assert "org.apache.felix" in (tmp_path / "classes").read_text()


@pytest.mark.parametrize(
    ("command", "word"), [("steps", "kernel.arguments"), ("doctor", "node1"), ("models", "onDisk")]
)
def test_a_short_command_finds_the_file_in_its_own_folder_and_loads_no_framework(
    file, strixup, tmp_path, monkeypatch, command, word
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cluster.yaml").write_text(file.read_text())
    log = {"_JAVA_OPTIONS": f"{LOADED}{tmp_path / 'classes'}"}
    answer = strixup(command, "--json", env=log, expect=1 if command == "doctor" else 0)
    assert word in answer.stdout
    assert "org.apache.felix" not in (tmp_path / "classes").read_text()


def test_a_file_that_only_the_commands_own_process_can_open_is_read(file, strixup):
    script = '"$0" validate <(cat "$1") --json'
    piped = execute(["bash", "-c", script, CHECKOUT / "strixup", file], strixup.env)
    assert piped.json == strixup.json("validate", "/dev/stdin", stdin=file.read_text())
    assert piped.json["name"] == "resident"


def test_ctrl_c_at_the_question_starts_no_run(nodes, strixup, tmp_path):
    strixup("engine", "start")
    file = cluster(nodes, tmp_path, "unasked", "modules: [kernel]\n")
    keyboard, unused = os.pipe()
    asking = background(strixup, "apply", file, stdin=keyboard)
    assert asking.stderr.read(len("Go ahead?")) == "Go ahead?"
    os.killpg(asking.pid, signal.SIGINT)
    asking.communicate()
    os.close(keyboard)
    os.close(unused)

    assert "has had no run yet" in strixup("status", file, expect=1).stderr


def test_a_command_that_fails_while_it_logs_in_leaves_no_login_behind(nodes, file, strixup):
    def logins():
        return nodes.nodes[0]("pgrep -fc '[b]ash --noprofile' || true")

    for _ in range(3):
        assert "has had no run yet" in strixup("status", file, expect=1).stderr
    eventually(lambda: logins() == "0", 20, "the logins to end")


def test_a_command_whose_worker_dies_follows_the_same_run_to_its_end(nodes, file, strixup):
    nodes.nodes[1](LEAVE_A_COMMAND)
    following = background(strixup, "apply", file, "--yes", "--json")
    eventually(lambda: strixup.json("status", file, expect=None).get("changes") == 2)

    moved = file.rename(file.with_name("moved.yaml"))
    assert kill(strixup, "worker")
    nodes.nodes[1](END_THE_COMMAND)
    output, notes = following.communicate()

    assert "The engine has died" in notes
    assert [json.loads(output)[key] for key in ("state", "changes", "reboots")] == ["done", 4, 2]
    history = strixup.json("history", moved)
    assert len(history["runs"]) == 1
    calls = history["timeline"]
    took = max(call["startedAt"] + call["millis"] for call in calls) - calls[0]["startedAt"]
    assert max(call["nodeMillis"] for call in calls) < history["criticalPathMillis"] < took
