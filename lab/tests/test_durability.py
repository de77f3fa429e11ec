"""A run outlives the command, the engine, its connections and its nodes' power."""

import json
import os
import shlex
import shutil
import signal
import socket
import subprocess

import pytest

from engines import (
    END_THE_COMMAND,
    HELD_UP,
    LEAVE_A_COMMAND,
    alive,
    awaiting,
    background,
    cluster,
    finished,
    kill,
    status,
    temporal,
    temporal_program,
    workflow_id,
)
from harness import CHECKOUT, Strixup, eventually, execute


@pytest.fixture(scope="module")
def nodes(new_lab):
    return new_lab("--no-serving")


def sized(lab, folder, gib):
    """A cluster whose run needs one reboot of each node, whatever size came before."""
    return cluster(lab, folder, "sized", f"modules: [kernel]\nkernel:\n  gtt-gib: {gib}\n")


def test_an_unreachable_host_a_refused_key_and_missing_sudo_each_get_their_message(
    nodes, strixup, tmp_path
):
    node = nodes.nodes[0]
    node("sudo useradd -m guest && sudo cp -r .ssh ~guest/ && sudo chown -R guest ~guest")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        cases = {
            f"node1:{closed.getsockname()[1]}": "Cannot reach ops@127.0.0.1",
            "nobody@node1": "refused the SSH key",
            "guest@node1": "sudo on guest@127.0.0.1",
        }
        for address, message in cases.items():
            file = sized(nodes, tmp_path, 1)
            file.write_text(file.read_text().replace("ssh: node1", f"ssh: {address}"))
            assert message in strixup("apply", file, "--yes", expect=1).stderr
    assert node.boots() == 1


def test_a_run_waits_for_a_busy_node_and_is_joined_detached_and_cancelled(nodes, strixup, tmp_path):
    file = sized(nodes, tmp_path, 2)
    nodes.nodes[1](LEAVE_A_COMMAND)
    first, second = (background(strixup, "apply", file, "--yes") for _ in range(2))
    eventually(lambda: "state" in status(strixup, file))
    assert awaiting(strixup, file, HELD_UP)["node"] == "node2"
    for follower in (first, second):
        assert any(HELD_UP in line for line in follower.stdout)
    assert len(strixup.json("history", file)["runs"]) == 1

    os.killpg(first.pid, signal.SIGINT)
    assert f"strixup apply {file}" in first.communicate()[1]
    assert status(strixup, file)["state"] == "running"

    assert strixup.json("cancel", file)["state"] == "cancelled"
    second.communicate()
    assert second.returncode == 1
    assert nodes.nodes[1].run("grep -r gttsize=2048 /etc/default").returncode == 1
    nodes.nodes[1](END_THE_COMMAND)


@pytest.mark.slow
def test_a_node_that_is_away_is_awaited_across_the_death_of_the_whole_engine(
    nodes, own_strixup, tmp_path
):
    strixup, file = own_strixup, sized(nodes, tmp_path, 3)
    boots = [node.boots() for node in nodes.nodes]
    nodes.nodes[1](LEAVE_A_COMMAND)
    strixup("apply", file, "--yes", "--detach")
    awaiting(strixup, file, HELD_UP)
    nodes("power", 2, "off")
    away = awaiting(strixup, file, "127.0.0.1")

    assert kill(strixup, "worker")
    assert kill(strixup, "server")
    assert awaiting(strixup, file, "127.0.0.1")["since"] == away["since"]
    steps = f"{workflow_id(status(strixup, file))}/1-steps"
    pending = temporal(strixup, "workflow", "describe", "--workflow-id", steps)["pendingActivities"]
    assert [call["attempt"] > 1 for call in pending] == [True]

    nodes("power", 2, "on")
    assert finished(strixup, file)["state"] == "done"
    assert [node.boots() for node in nodes.nodes] == [boots[0] + 1, boots[1] + 2]


def script(name):
    [path] = CHECKOUT.glob(f"*/*/src/main/resources/dev/strixup/*/{name}")
    return shlex.quote(path.read_text())


def test_what_runs_is_not_taken_for_stopped_while_systemd_does_not_answer(nodes):
    node = nodes.nodes[0]
    node("mkdir /tmp/mute && ln -s /bin/false /tmp/mute/systemctl")
    mute = "PATH=/tmp/mute:$PATH"
    job = f"bash -c {script('job.sh')} job.sh"
    # A job is a user service like any other, so it serves for both scripts.
    service = f"bash -c {script('service.sh')} service.sh state strixup-job-nap"

    node(
        f"sudo loginctl enable-linger $USER; {job} start nap x {script('job-runner.sh')} sleep 600"
    )
    assert "ActiveState=active\n" in node(service)
    assert node(f"{mute} {job} state nap x").startswith("RUNNING")
    assert "does not answer" in node.run(f"{mute} {service}", expect=1).stderr

    node(f"{job} discard nap x; sudo loginctl disable-linger $USER")
    assert node(f"{mute} {job} state nap x").startswith("NOT_STARTED")
    assert "ActiveState" not in node(f"{mute} {service}")


@pytest.fixture
def separate_server(strixup):
    strixup("engine", "start")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [
        temporal_program(),
        "server",
        "start-dev",
        "--headless",
        "--ip",
        "127.0.0.1",
        "--port",
        str(port),
        "--namespace",
        "strixup",
    ]
    env = {"TEMPORAL_VERSION_CHECK_DISABLED": "1", "HOME": str(strixup.home)}
    with subprocess.Popen(
        command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as server:
        yield f"127.0.0.1:{port}"
        server.terminate()


def compose_variables(tmp_path):
    """The worker's variables, as Docker Compose itself reads the file."""
    program = shutil.which("docker-compose")
    if not program:
        prefix = tmp_path / "compose"
        execute(
            ["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", "docker-compose"],
            os.environ,
        )
        program = next(path for path in prefix.rglob("docker-compose") if path.is_file())

    config = execute(
        [program, "-f", CHECKOUT / "docker-compose.yml", "config", "--format", "json"], os.environ
    ).json
    ports = [port for service in config["services"].values() for port in service.get("ports", [])]
    assert ports
    assert all(port["host_ip"] == "127.0.0.1" for port in ports)
    return config["services"]["worker"]


def test_of_two_workers_on_a_separate_server_one_finishes_what_the_other_began(
    nodes, separate_server, tmp_path
):
    key = tmp_path / "key"
    key.write_text(os.urandom(32).hex())
    service = compose_variables(tmp_path)
    shared = {
        **service["environment"],
        "TEMPORAL_ADDRESS": separate_server,
        "STRIXUP_KEY_FILE": str(key),
    }
    one, other = Strixup(tmp_path / "one"), Strixup(tmp_path / "other")
    for runner in (one, other):
        runner.env |= shared | {"STRIXUP_HOME": str(runner.home)}
    file = sized(nodes, tmp_path, 4)
    boots = [node.boots() for node in nodes.nodes]
    nodes.nodes[1](LEAVE_A_COMMAND)

    contained = background(one, *service["command"])
    try:
        assert "Working on the queue" in contained.stderr.readline()
        one("apply", file, "--yes", "--detach")
        awaiting(one, file, HELD_UP)
        assert other.json("engine", "start")["serverPid"] is None
        assert alive(contained.pid)
        contained.kill()
        nodes.nodes[1](END_THE_COMMAND)
        done = finished(other, file)
    finally:
        contained.kill()
        contained.communicate()
        other("engine", "stop")
    assert (done["state"], done["reboots"]) == ("done", 2), json.dumps(done)
    assert [node.boots() for node in nodes.nodes] == [count + 1 for count in boots]
