"""The port rules hold with no controller, and a dropped node shares no key with the cluster."""

import pytest

from cluster import LlamaCluster, program
from harness import eventually

pytestmark = pytest.mark.slow
TABLE = "inet strixup-llama"
KEY = ".ssh/strixup_ed25519"
RPC_PORT = "29403"


@pytest.fixture(scope="module")
def cluster(new_lab, strixup):
    cluster = LlamaCluster(new_lab("--engine", "llama", "--nodes", 3), strixup)
    cluster.apply()
    return cluster


def without_the_third(cluster):
    file = cluster.file()
    file.write_text(file.read_text().replace("  - ssh: node3\n", ""))
    return file


def rules(node):
    return node.run(f"sudo nft list table {TABLE}").stdout


def opens(node, address):
    """Whether the node's own key logs in at a fabric address."""
    options = "-o BatchMode=yes -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null"
    login = node.run(f"ssh -F none -i {KEY} {options} {address} true")
    assert login.returncode == 0 or "Permission denied" in login.stderr, login.stderr
    return login.returncode == 0


def test_the_port_rules_are_back_at_once_whatever_is_done_to_them(cluster, strixup):
    strixup.stop()
    worker, wanted = cluster.worker, rules(cluster.worker)
    assert "drop" in wanted
    for harm in (
        "flush ruleset",
        f"flush table {TABLE}",
        f"delete table {TABLE}",
        f"insert rule {TABLE} output accept",
        f"add table {TABLE} {{ flags dormant; }}",
    ):
        assert worker(f"sudo nft '{harm}' && sleep 2 && sudo nft list table {TABLE}") == (
            wanted.strip()
        )
    worker("sudo firewall-cmd --reload")

    reach = f"python3 -c {program('answering.py')} 192.168.100.2 {RPC_PORT}"
    third = cluster.lab.nodes[2]
    third("sudo ip address replace 192.168.100.99/24 dev fab0")
    third("sudo ip route add 192.168.100.2 dev fab0 src 192.168.100.99")
    assert third("ping -c1 192.168.100.2") and third(reach) == ""
    third("sudo ip route del 192.168.100.2 && sudo ip address del 192.168.100.99/24 dev fab0")
    assert third(reach) == RPC_PORT


def test_the_rules_outlast_their_guard_and_a_saved_ruleset_still_loads(cluster):
    worker, wanted = cluster.worker, rules(cluster.worker)
    worker("sudo systemctl stop strixup-llama-guard")
    assert rules(worker) == wanted
    worker("sudo systemctl start strixup-llama-guard")
    worker("sudo systemctl kill --signal=KILL strixup-llama-guard")
    worker(f"sudo nft delete table {TABLE}")
    eventually(lambda: rules(worker) == wanted, 20)
    worker(f"printf 'delete table {TABLE}\\n%s\\n' \"$(cat)\" | sudo nft -f -", stdin=wanted)


def test_a_dropped_node_keeps_no_trust_and_a_rollback_takes_it_back(cluster, strixup):
    third = cluster.lab.nodes[2]
    own_keys = third("grep -v strixup-peer .ssh/authorized_keys")
    its_key = third(f"cut -d' ' -f2 {KEY}.pub")
    assert opens(cluster.head, "192.168.100.3")

    strixup("apply", file := without_the_third(cluster), "--yes")

    assert its_key not in cluster.head("cat .ssh/authorized_keys")
    assert third("cat .ssh/authorized_keys") == own_keys
    places = ".ssh /etc/ssh /etc/NetworkManager /etc/systemd/system .config/systemd"
    assert third(f"sudo find {places} -name '*strixup*' ! -name 99-strixup.conf") == ""
    assert third.run("test -e .local/share/strixup/llama").returncode == 1
    assert rules(third) == "" and "192.168.100." not in third("ip address")
    assert strixup.json("apply", file, "--yes")["changes"] == 0

    assert "ssh: node3" in strixup("rollback", file, "--yes").output
    assert cluster.completes() and cluster.rank(third)
    assert opens(cluster.head, "192.168.100.3") and opens(third, "192.168.100.1")


def test_no_key_works_either_way_with_a_node_that_was_off_when_it_was_dropped(cluster, strixup):
    third = cluster.lab.nodes[2]
    cluster.lab("power", 3, "off")
    done = strixup.json("apply", file := without_the_third(cluster), "--yes")
    assert [each["node"] for each in done["warnings"] if "no longer" in each["problem"]] == [
        "node3"
    ]
    cluster.lab("power", 3, "on")
    third.await_boot()

    assert "strixup-peer" in third("cat .ssh/authorized_keys")
    assert not opens(cluster.head, "192.168.100.3") and not opens(cluster.worker, "192.168.100.3")
    assert not opens(third, "192.168.100.1")
    assert opens(cluster.head, "192.168.100.2")

    strixup("rollback", file, "--yes")
    assert cluster.completes() and opens(cluster.head, "192.168.100.3")


def test_a_purge_leaves_no_key_and_no_rule(cluster, strixup):
    strixup("down", cluster.file(), "--purge", "--yes")
    for node in cluster.lab.nodes:
        assert "strixup-peer" not in node("cat .ssh/authorized_keys")
        assert node("sudo find .ssh /etc/ssh /usr/local/libexec -name '*strixup*'") == ""
        assert rules(node) == ""
