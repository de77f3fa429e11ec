"""The usual home setup: no third machine, so the unpacked release runs on the head itself."""

import json
from pathlib import Path

import pytest

from endstate import GUIDE_ARGUMENTS, assert_fabric, kernel_arguments
from engines import workflow_id
from harness import eventually, execute

pytestmark = pytest.mark.slow
STRIXUP = "release/bin/strixup"
FROM_THE_HEAD = "--identifier sshd-session --grep 'ops from 192.168.100.1 '"
FROM_THIS_TEST = "--identifier sshd-session --grep 'ops from 10.77.0.1 '"


def install(head, tarball, temporal):
    """Leaves the head with a JRE, the release and a key that both nodes accept."""
    lab = head.lab
    head.install("default-jre-headless")
    for file, target in (
        (tarball, "release.tar.gz"),
        (temporal, "temporal"),
        (lab.folder / "id_ed25519", ".ssh/id_ed25519"),
    ):
        execute(["scp", "-pF", lab.folder / "ssh_config", file, f"node1:{target}"], lab.env)
    head(f"mkdir -p .cache/strixup && mv temporal .cache/strixup/{temporal.name}")
    head("mkdir release && tar -xzf release.tar.gz -C release --strip-components=1")
    head("ssh-keyscan node1 node2 >.ssh/known_hosts")


def set_up(head, strixup, tarball, modules):
    strixup("engine", "start")
    temporal = Path(f"/proc/{strixup.json('engine', 'status')['serverPid']}/exe").resolve()
    install(head, tarball, temporal)
    head(f"{STRIXUP} init node1 node2")
    head("sed -i '/^vllm:/,$d' cluster.yaml")
    head(f"echo 'modules: {modules}' >>cluster.yaml")


def first_entry(node, matching=""):
    """The time of the first matching line in this boot's journal."""
    lines = node(f"sudo journalctl --boot --output=json {matching} | head -n 1")
    return int(json.loads(lines)["__REALTIME_TIMESTAMP"])


def test_the_head_brings_up_both_nodes_through_its_own_reboot_unattended(new_lab, strixup, tarball):
    head, worker = new_lab("--no-serving").nodes
    set_up(head, strixup, tarball, "[host, firmware, kernel, network]")

    assert "node1 is this machine" in head(f"{STRIXUP} apply --yes --detach")

    # Only the worker is watched: a login on the head, or any strixup command, would help the run.
    def head_logged_in_over_the_fabric():
        return worker.run(f"sudo journalctl --boot {FROM_THE_HEAD}").returncode == 0

    eventually(head_logged_in_over_the_fabric, 900, "the run to go on after the head's reboot")

    def ended():
        run = json.loads(head(f"{STRIXUP} status --json"))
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
    head(f"{STRIXUP} apply --yes --detach")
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
    set_up(head, strixup, tarball, "[host, metrics]")
    head(f"{STRIXUP} apply --yes")
    assert "start at boot" in head(f"{STRIXUP} watch --every 10s --mend")

    def runs():
        listed = head.run(f"{STRIXUP} history --json").stdout
        return [(run["kind"], run["state"]) for run in json.loads(listed or "{}").get("runs", [])]

    boot = head.boot_id()
    head(f"systemd-run --user --same-dir {STRIXUP} restart --reboot --yes")
    head.await_boot(after=boot)
    worker("sudo systemctl stop strixup-metrics")
    # No command is given on the head until its engine has come back by itself.
    eventually(lambda: worker.run("systemctl is-active strixup-metrics").returncode == 0, 600)
    eventually(lambda: ("reboot", "done") in runs())
    eventually(lambda: {state for _, state in runs()} == {"done"})
    worker("sudo systemctl stop strixup-metrics")
    eventually(lambda: runs()[-1] == ("mend", "done"), 600, "the watch to mend it")
    assert [node.boots() for node in (head, worker)] == [3, 3]

    assert "it is this machine" in head(f"{STRIXUP} down --power-off --yes")
    assert worker.run("true").returncode != 0
    eventually(lambda: head.run("true").returncode != 0)
