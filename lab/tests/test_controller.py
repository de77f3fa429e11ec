"""The usual home setup: no third machine, so strixup is installed on the head itself."""

import json
from pathlib import Path

import pytest

from endstate import GUIDE_ARGUMENTS, assert_fabric, kernel_arguments
from engines import workflow_id
from harness import eventually

pytestmark = pytest.mark.slow
FROM_THE_HEAD = "--identifier sshd-session --grep 'ops from 192.168.100.1 '"
FROM_THIS_TEST = "--identifier sshd-session --grep 'ops from 10.77.0.1 '"


def install_deb(head, packages):
    head.receive(*packages.glob("*.deb"), "strixup.deb")
    head.install("./strixup.deb")


def install_archive(head, tarball):
    head.install("default-jre-headless")
    head.receive(tarball, "release.tar.gz")
    head("mkdir release && tar -xzf release.tar.gz -C release --strip-components=1")
    head("sudo ln -s $PWD/release/bin/strixup /usr/local/bin/")


def set_up(head, strixup, modules):
    """Gives the head the Temporal server, a key that both nodes accept, and a cluster file."""
    strixup("engine", "start")
    temporal = Path(f"/proc/{strixup.json('engine', 'status')['serverPid']}/exe").resolve()
    head("mkdir -p .cache/strixup && ssh-keyscan node1 node2 >.ssh/known_hosts")
    head.receive(temporal, f".cache/strixup/{temporal.name}")
    head.receive(head.lab.folder / "id_ed25519", ".ssh/id_ed25519")
    head("strixup init node1 node2")
    head("sed -i '/^vllm:/,$d' cluster.yaml")
    head(f"echo 'modules: {modules}' >>cluster.yaml")


def first_entry(node, matching=""):
    """The time of the first matching line in this boot's journal."""
    lines = node(f"sudo journalctl --boot --output=json {matching} | head -n 1")
    return int(json.loads(lines)["__REALTIME_TIMESTAMP"])


def test_the_head_brings_up_both_nodes_through_its_own_reboot_unattended(
    new_lab, strixup, packages
):
    head, worker = new_lab("--no-serving").nodes
    install_deb(head, packages)
    set_up(head, strixup, "[host, firmware, kernel, network]")

    assert "node1 is this machine" in head("strixup apply --yes --detach")

    # Only the worker is watched: a login on the head, or any strixup command, would help the run.
    def head_logged_in_over_the_fabric():
        return worker.run(f"sudo journalctl --boot {FROM_THE_HEAD}").returncode == 0

    eventually(head_logged_in_over_the_fabric, 900, "the run to go on after the head's reboot")

    def ended():
        run = json.loads(head("strixup status --json"))
        return run["state"] != "running" and run

    run = eventually(ended, 300, "the run to end")
    assert (run["state"], run["reboots"]) == ("done", 2), run
    assert first_entry(worker) < first_entry(head), "the controller is rebooted last"
    assert first_entry(worker, FROM_THE_HEAD) < first_entry(head, FROM_THIS_TEST)
    for node in (head, worker):
        assert node.boots() == 2
        assert kernel_arguments(node) >= GUIDE_ARGUMENTS
        assert_fabric(node, "fab0", 9000)

    # An edit of the proven cluster is a trial, and this one reboots the head again.
    boot = head.boot_id()
    head("echo 'kernel: {arguments: [mitigations=off]}' >>cluster.yaml")
    head("strixup apply --yes --detach")
    head.await_boot(after=boot)
    eventually(lambda: head.run("pgrep -f 'strixup.jar [w]orker'").returncode == 0)
    run = eventually(ended, 600, "the trial to end")
    assert (run["state"], run["reboots"], run["restored"]) == ("done", 2, False), run
    assert workflow_id(run).endswith("/2-apply")
    assert all("mitigations=off" in kernel_arguments(node) for node in (head, worker))


def test_the_head_reboots_mends_and_switches_off_a_cluster_that_it_is_part_of(
    new_lab, strixup, tarball
):
    head, worker = new_lab("--no-serving").nodes
    # With these groups, the first apply needs no reboot.
    for node in (head, worker):
        node("sudo groupadd -f rdma && sudo usermod -aG render,video,rdma ops")
        node.reboot()
    install_archive(head, tarball)
    set_up(head, strixup, "[host, metrics]")
    head("strixup apply --yes")
    assert "start at boot" in head("strixup watch --every 10s --mend")

    def runs():
        listed = head.run("strixup history --json").stdout
        return [(run["kind"], run["state"]) for run in json.loads(listed or "{}").get("runs", [])]

    boot = head.boot_id()
    head("systemd-run --user --same-dir strixup restart --reboot --yes")
    head.await_boot(after=boot)
    worker("sudo systemctl stop strixup-metrics")
    # No command is given on the head until its engine has come back by itself.
    eventually(lambda: worker.run("systemctl is-active strixup-metrics").returncode == 0, 600)
    eventually(lambda: ("reboot", "done") in runs())
    eventually(lambda: {state for _, state in runs()} == {"done"})
    worker("sudo systemctl stop strixup-metrics")
    eventually(lambda: runs()[-1] == ("mend", "done"), 600, "the watch to mend it")
    assert [node.boots() for node in (head, worker)] == [3, 3]

    assert "it is this machine" in head("strixup down --power-off --yes")
    assert worker.run("true").returncode != 0
    eventually(lambda: head.run("true").returncode != 0)
