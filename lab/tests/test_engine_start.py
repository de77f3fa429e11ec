"""Starting the engine after its surroundings have changed. These tests need no node."""

import hashlib
import json
import os
import signal
import socket
import subprocess
from contextlib import suppress

import pytest

from engines import alive, kill, temporal, temporal_program
from harness import Strixup, eventually, execute

LABELS = {"Kind", "Model", "Image", "Changed", "Outcome"}
START_A_RUN = ["workflow", "start", "--workflow-id", "kept", "--type", "Idle", "--task-queue", "q"]


def run_is_open(strixup):
    described = temporal(strixup, "workflow", "describe", "--workflow-id", "kept")
    return described["workflowExecutionInfo"]["status"].endswith("RUNNING")


def relay(strixup):
    """The relay is the one grandchild of the server."""
    pid = strixup.json("engine", "status")["serverPid"]
    for _ in range(2):
        pid = int(execute(["pgrep", "--parent", pid], os.environ).stdout)
    return pid


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def test_a_java_home_that_is_gone_gives_way_to_the_java_on_the_path(strixup, tmp_path):
    strixup("--version")

    assert "strixup" in strixup("--version", env={"JAVA_HOME": str(tmp_path / "gone")}).stdout


@pytest.mark.slow
def test_a_database_without_the_labels_gets_them_as_search_attributes(own_strixup):
    address = own_strixup.json("engine", "start")["address"]

    def attributes(*words):
        command = [temporal_program(), "operator", "search-attribute", *words, "--address", address]
        return set(execute(command, own_strixup.env).stdout.split())

    attributes("remove", "--yes", *(f"--name={name}" for name in LABELS))
    assert not LABELS & attributes("list")

    own_strixup("engine", "stop")
    own_strixup("engine", "start")

    assert attributes("list") >= LABELS


@pytest.mark.slow
def test_the_addresses_outlast_each_killed_part_in_a_folder_too_long_for_a_socket(tmp_path):
    strixup = Strixup(tmp_path / ("långt" * 24))
    try:
        before = strixup.json("engine", "start")
        temporal(strixup, *START_A_RUN)
        for part in ("worker", "server", "relay"):
            server, beside = strixup.json("engine", "status")["serverPid"], relay(strixup)
            if part == "relay":
                os.kill(beside, signal.SIGKILL)
            else:
                kill(strixup, part)
            if part != "worker":
                eventually(lambda pair=(server, beside): not any(map(alive, pair)))

            after = strixup.json("engine", "start")
            assert (after["address"], after["ui"]) == (before["address"], before["ui"])
            assert run_is_open(strixup)
            execute(["curl", "--fail", after["ui"]], os.environ)
    finally:
        strixup.stop()


@pytest.mark.slow
def test_a_port_that_was_taken_while_no_worker_held_it_is_given_up(own_strixup):
    before = own_strixup.json("engine", "start")
    temporal(own_strixup, *START_A_RUN)
    kill(own_strixup, "worker")

    def take_the_port():
        with suppress(OSError):
            return socket.create_server(("127.0.0.1", int(before["address"].split(":")[1])))

    with eventually(take_the_port, what="the dying worker to release its port"):
        after = own_strixup.json("engine", "start")

    assert after["address"] != before["address"]
    assert (after["ui"], after["serverPid"]) == (before["ui"], before["serverPid"])
    assert run_is_open(own_strixup)


@pytest.mark.slow
def test_an_open_server_of_an_earlier_release_is_replaced_unless_its_database_is_foreign(
    strixup, own_strixup
):
    strixup("engine", "start")
    folder = own_strixup.home / "engine"
    folder.mkdir(mode=0o700)
    mark = hashlib.sha256(bytes(own_strixup.home)).hexdigest()[:16]
    port, ui_port = free_port(), free_port()
    options = f"--profile strixup-{mark} --db-filename temporal.db --ip 127.0.0.1 --port {port}"
    options += f" --ui-port {ui_port} --disable-config-file"
    old = subprocess.Popen(
        [temporal_program(), "server", "start-dev", *options.split()],
        cwd=folder,
        env={"HOME": str(folder), "TEMPORAL_VERSION_CHECK_DISABLED": "1"},
    )

    def record(created_by):
        fields = {"port": port, "uiPort": ui_port, "pid": old.pid, "createdBy": created_by}
        (folder / "server.json").write_text(json.dumps(fields | {"program": "/opt/temporal"}))

    try:
        start = [temporal_program(), *START_A_RUN, "--address", f"127.0.0.1:{port}"]
        eventually(lambda: execute(start, os.environ, expect=None).returncode == 0)

        record("temporal version 1.4.1 (Server 1.28.0, UI 2.39.0)")
        assert "STRIXUP_TEMPORAL" in own_strixup("engine", "start", expect=1).stderr
        assert run_is_open(own_strixup) and old.poll() is None

        record(execute([temporal_program(), "--version"], os.environ).stdout)
        report = own_strixup.json("engine", "start")
        assert old.poll() is not None
        assert report["ownerOnly"] and report["address"] == f"127.0.0.1:{port}"
        assert run_is_open(own_strixup)
    finally:
        old.kill()
        old.wait()
