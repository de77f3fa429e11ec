"""Servers as people leave them: one list of what the owner must mend, then a run that works."""

import pytest

from endstate import assert_addresses
from neglect import (
    PROXY_VARIABLES,
    UNDO_LATE_RULE,
    close_the_direct_way,
    cramp_podman,
    errors,
    late_rule,
    network_state,
)


@pytest.fixture(scope="module")
def neglected(new_lab):
    lab = new_lab("--system", "netplan", "--no-serving")
    for node in lab.nodes:
        close_the_direct_way(node)
        cramp_podman(node)
    lab.nodes[1]("sudo install -d -o root ~/.local/share/containers")
    lab.nodes[0]("sudo ufw allow from 192.168.100.2 comment mine")
    lab.before = network_state(lab)
    return lab


def problems(report):
    return {(each["node"], each["step"], each["remedy"]) for each in report["outstanding"]}


def test_all_that_the_owner_must_mend_is_listed_before_the_first_change(neglected, strixup):
    listed = problems(strixup.json("plan", neglected.cluster_file))
    parked = strixup.json("apply", neglected.cluster_file, "--yes", expect=3)

    assert problems(parked) == listed
    assert (parked["changes"], parked["reboots"]) == (0, 0)
    assert {(node, step) for node, step, remedy in listed if "http_proxy" in remedy} == {
        ("node1", "host.repositories"),
        ("node2", "host.repositories"),
        ("node1", "toolbox.check"),  # only the head needs the registry
    }
    chown = "On the node, run:\nsudo chown -R ops: /home/ops/.local"
    assert ("node2", "host.home", chown) in listed


def test_packages_and_image_come_through_the_logins_proxy(neglected, strixup):
    first, second = neglected.nodes
    first("sudo tee -a /etc/environment", stdin=PROXY_VARIABLES)
    # Debian's ~/.bashrc reaches its end only in an interactive shell.
    second("sed 's/^/export /' >>~/.bashrc", stdin=PROXY_VARIABLES)
    second("sudo chown -R ops: /home/ops/.local")

    done = strixup.json("resume", neglected.cluster_file)

    assert (done["state"], done["reboots"]) == ("done", 2)
    assert "not-for-logs" not in strixup("history", neglected.cluster_file, "--all").output
    for node in neglected.nodes:
        assert node("podman images --quiet")
        assert node("podman unshare cat /proc/self/uid_map").endswith("65536")
        assert "AllowSuspend=no" in node("systemd-analyze cat-config systemd/sleep.conf")
        assert not node.run("sudo grep -rl not-for-logs /var/lib/strixup .local/state").stdout


def test_the_fabric_has_outlasted_the_reboot(neglected, strixup):
    assert_addresses(neglected)
    assert strixup.json("plan", neglected.cluster_file)["changes"] == 0


def test_doctor_names_a_firewall_that_came_later(neglected, strixup):
    worker = neglected.nodes[1]
    worker(f"sudo {late_rule('input', 'drop')}")

    found = errors(neglected, strixup)

    worker(f"sudo {UNDO_LATE_RULE}")
    assert "the firewall of node2 stops it" in found["network.tcp"]["problem"]


def test_a_purge_leaves_netplan_and_ufw_as_they_were(neglected, strixup):
    strixup("down", neglected.cluster_file, "--purge", "--yes")

    assert network_state(neglected) == neglected.before
