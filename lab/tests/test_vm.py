"""What only a kernel of its own can show: GRUB, memlock and RDMA. Nothing here is a stand-in."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from endstate import GUIDE_ARGUMENTS, assert_fabric, kernel_arguments

pytestmark = pytest.mark.vm
EMULATED = 3600


@pytest.fixture(scope="module")
def cluster(new_lab):
    lab = new_lab("--vm")
    for node in lab.nodes:
        assert not kernel_arguments(node) & GUIDE_ARGUMENTS
        assert node("ulimit -l") == "8192"
    return lab


@pytest.fixture(scope="module")
def first_run(cluster, strixup):
    return strixup.json("apply", cluster.cluster_file, "--yes", timeout=EMULATED)


def assert_end_state(node):
    assert kernel_arguments(node) >= GUIDE_ARGUMENTS | {"console=ttyS0", "quiet"}
    assert node("ulimit -l") == "unlimited"
    assert node("systemd-run --user --quiet --pipe sh -c 'ulimit -l'") == "unlimited"
    assert "state ACTIVE" in node("rdma link")
    assert_fabric(node, "fab0", 9000)


def test_one_apply_reboots_each_node_once(cluster, first_run):
    assert (first_run["state"], first_run["reboots"]) == ("done", 2)
    assert [node.boots() for node in cluster.nodes] == [2, 2]


@pytest.mark.usefixtures("first_run")
def test_the_arguments_memlock_and_fabric_are_live(cluster):
    for node in cluster.nodes:
        assert_end_state(node)


def test_the_reported_figures_come_from_rdma_traffic(cluster, first_run, capsys):
    [link] = first_run["links"]
    with capsys.disabled():
        print(f"\nSoft-RoCE: {link}")
    assert link["latencyMicros"] > 0
    assert link["gigabitsPerSecond"] > 0
    for node in cluster.nodes:
        received = node("cat /sys/class/infiniband/rxe0/ports/1/hw_counters/rcvd_pkts")
        assert int(received) > 1000


@pytest.mark.usefixtures("first_run")
def test_after_another_reboot_apply_changes_nothing(cluster, strixup):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda node: node.reboot(), cluster.nodes))

    run = strixup.json("apply", cluster.cluster_file, "--yes", timeout=EMULATED)

    assert (run["state"], run["changes"], run["reboots"]) == ("done", 0, 0)
    assert len(run["links"]) == 1
    for node in cluster.nodes:
        assert_end_state(node)
