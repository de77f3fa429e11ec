"""`upgrade --system` with real GRUB, kernels and apt, and with real dnf for the GPU's firmware."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

EMULATED = 3600
TIMER = "/etc/systemd/system/strixup-kernel-trial.timer"
BLOB = "amdgpu/gc_11_5_1_mes_2.bin"
FIRMWARE = f"""
Name: amd-gpu-firmware
Version: %date
Release: 1.fc43
Summary: Firmware that holds its own date
License: Apache-2.0
BuildArch: noarch
%description
%install
echo %date | install -D /dev/stdin %buildroot/usr/lib/firmware/{BLOB}
%files
/usr/lib/firmware/amdgpu
"""


@pytest.fixture(scope="module")
def machines(new_lab, strixup):
    """The other modules, and firewalld, would add minutes to every emulated boot."""
    lab = new_lab("--vm")
    for node in lab.nodes:
        node("sudo systemctl mask --no-reload firewalld")
    head = lab.cluster_file.read_text().partition("modules:")[0]
    lab.cluster_file.write_text(f"{head}modules: [firmware, kernel]\n")
    strixup("apply", lab.cluster_file, "--yes", timeout=EMULATED)
    return lab


def upgrade(strixup, lab, expect=0):
    command = ("upgrade", lab.cluster_file, "--system", "--yes", "--json")
    return strixup(*command, expect=expect, timeout=EMULATED)


def publish(lab, quality):
    return lab("publish", "kernel", quality).output.split()[-1]


def kernels(lab):
    return [node("uname -r") for node in lab.nodes]


def assert_left_behind(strixup, lab, release):
    old, others = kernels(lab), [node.boot_id() for node in lab.nodes[1:]]

    result = upgrade(strixup, lab, expect=1)

    assert result.json["outcome"] == "restored"
    assert f"Kernel {release} did not come up" in result.output
    assert kernels(lab) == old
    assert [node.boot_id() for node in lab.nodes[1:]] == others
    for node in lab.nodes:
        assert release not in node("sudo grub-editenv - list")
        assert re.search(
            rf'set default=".*{re.escape(old[0])}', node("sudo cat /boot/grub/grub.cfg")
        )
    return result


@pytest.mark.vm
def test_a_kernel_that_panics_is_left_behind_and_only_one_node_meets_it(machines, strixup):
    assert_left_behind(strixup, machines, publish(machines, "broken"))

    assert (machines.folder / "logs" / "node1.log").read_bytes().count(b"Kernel panic -") == 1


@pytest.mark.vm
def test_a_good_kernel_survives_a_further_reboot_and_is_rolled_back_offline(machines, strixup):
    old, new = kernels(machines), publish(machines, "good")

    assert upgrade(strixup, machines).json["outcome"] == "changed"
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda node: node.reboot(), machines.nodes))

    assert set(kernels(machines)) == {new}
    for node in machines.nodes:
        assert "panic" not in node("cat /proc/cmdline")
        assert "linux-image" not in node("apt-get --simulate autoremove")
        node("sudo mv /etc/apt/sources.list /etc/apt/away")
    try:
        back = strixup.json("rollback", machines.cluster_file, "--yes", timeout=EMULATED)
    finally:
        for node in machines.nodes:
            node("sudo mv /etc/apt/away /etc/apt/sources.list")
    assert (back["outcome"], kernels(machines)) == ("changed", old)


@pytest.mark.vm
def test_a_kernel_with_no_network_is_left_behind(machines, strixup):
    sooner = "[Timer]\nOnBootSec=2min\n"
    machines.nodes[0](f"sudo install -Dm644 /dev/stdin {TIMER}.d/sooner.conf", stdin=sooner)

    result = assert_left_behind(strixup, machines, publish(machines, "offline"))

    assert "was not reached" in result.output


@pytest.mark.slow
def test_gpu_firmware_is_upgraded_and_rolled_back_with_no_repository(new_lab, strixup):
    lab = new_lab("--hardware", "strix-halo", "--nodes", "1")
    [node] = lab.nodes

    def offer(date):
        build = f"rpmbuild -bb -D 'date {date}' -D '_rpmdir /srv/updates' firmware.spec"
        node(f"sudo rm -rf /srv/updates; sudo {build} && sudo createrepo_c /srv/updates")

    node("cat >firmware.spec", stdin=FIRMWARE)
    repository = "[updates]\nbaseurl=file:///srv/updates\ngpgcheck=0\n"
    node("sudo tee /etc/yum.repos.d/updates.repo", stdin=repository)
    offer(20260111)
    node("sudo dnf -y upgrade amd-gpu-firmware")
    strixup("apply", lab.cluster_file, "--yes")
    offer(20260810)
    assert upgrade(strixup, lab).json["outcome"] == "current"

    offer(20260622)
    boots = node.boots()
    assert upgrade(strixup, lab).json["outcome"] == "changed"
    assert (node(f"cat /lib/firmware/{BLOB}"), node.boots()) == ("20260622", boots + 1)

    node("sudo rm /etc/yum.repos.d/*")
    assert strixup.json("rollback", lab.cluster_file, "--yes")["outcome"] == "changed"
    assert (node(f"cat /lib/firmware/updates/{BLOB}"), node.boots()) == ("20260111", boots + 2)
