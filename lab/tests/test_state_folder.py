"""Damage to the state folder is mended or named, and never keeps a cluster from going down."""

import os
from pathlib import Path

import pytest

from engines import END_THE_COMMAND, LEAVE_A_COMMAND, alive, cluster, finished
from harness import Strixup, execute

pytestmark = pytest.mark.slow
KERNEL = "modules: [kernel]\n"


@pytest.fixture(scope="module")
def lone(new_lab):
    return new_lab("--no-serving", "--nodes", 1)


def servers(home):
    """Every process that has this home's database open."""
    search = ["find", "-L", *Path("/proc").glob("[0-9]*/fd"), "-maxdepth", 1, "-samefile"]
    found = execute([*search, home / "engine/temporal.db"], os.environ, expect=None)
    return {int(Path(line).parts[2]) for line in found.stdout.splitlines()}


@pytest.mark.parametrize("name", ["what?", "a%20b", "c #d"])
def test_any_path_holds_its_own_database(tmp_path, name):
    strixup = Strixup(tmp_path / name)
    try:
        server = strixup.json("engine", "start")["serverPid"]
        assert servers(strixup.home) == {server}
    finally:
        strixup.stop()
    assert [path.name for path in tmp_path.iterdir()] == [name]
    assert not alive(server)


@pytest.mark.parametrize("record", ["worker.json", "server.json"])
@pytest.mark.parametrize("damage", [Path.unlink, lambda file: file.write_text("")])
def test_a_record_is_rebuilt_and_there_is_never_a_second_server(own_strixup, record, damage):
    before = own_strixup.json("engine", "start")
    damage(own_strixup.home / "engine" / record)
    assert own_strixup.json("engine", "start") == before
    assert servers(own_strixup.home) == {before["serverPid"]}

    damage(own_strixup.home / "engine" / record)
    own_strixup("engine", "stop")
    assert not alive(before["serverPid"]) and not alive(before["workerPid"])


@pytest.mark.parametrize(("name", "keep"), [("engine/temporal.db", 5000), ("key", 9)])
def test_a_file_that_is_cut_short_is_named_and_kept(lone, own_strixup, tmp_path, name, keep):
    file = cluster(lone, tmp_path, "cut", KERNEL)
    own_strixup("engine", "start")
    own_strixup("engine", "stop")
    damaged = own_strixup.home / name
    for journal in damaged.parent.glob("temporal.db-*"):
        journal.unlink()
    os.truncate(damaged, keep)

    refused = own_strixup("apply", file, "--yes", expect=None)
    assert refused.returncode in (1, 2)
    assert str(damaged) in refused.stderr.splitlines()[0] and "backup" in refused.stderr
    assert "cut is down" in own_strixup("down", file, "--yes").stdout
    assert damaged.stat().st_size == keep


@pytest.mark.parametrize("command", [["cancel"], ["down", "--yes"]])
def test_a_run_whose_key_is_lost_can_be_ended(lone, own_strixup, tmp_path, command):
    file = cluster(lone, tmp_path, "lost", KERNEL)
    lone.nodes[0](LEAVE_A_COMMAND)
    own_strixup("apply", file, "--yes", "--detach")
    (own_strixup.home / "key").unlink()

    assert "strixup cancel" in own_strixup("apply", file, "--yes", expect=1).stderr
    lone.nodes[0](END_THE_COMMAND)
    own_strixup(command[0], file, *command[1:])
    assert finished(own_strixup, file)["state"] in ("cancelled", "done")


def test_a_full_disk_is_named(lone, tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    execute(["mount", "-t", "tmpfs", "-o", "size=64k", "small", disk], os.environ)
    try:
        (disk / "home").mkdir()
        execute(["dd", "if=/dev/zero", f"of={disk}/fill"], os.environ, expect=1)
        file = cluster(lone, tmp_path, "full", KERNEL)
        for command in ("validate", "plan", "apply", "down"):
            said = Strixup(disk / "home")(command, file, expect=None).stderr
            assert f"{disk}/home, is full" in said and "did not expect" not in said
    finally:
        execute(["umount", disk], os.environ)
