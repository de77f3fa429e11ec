"""Upgrades with real dnf5 and rpm, and Fedora's boot entries, on one dressed node each."""

import pytest

from endstate import GUIDE_ARGUMENTS, kernel_arguments

pytestmark = pytest.mark.slow

BLOB = "amdgpu/gc_11_5_1_mes_2.bin"
DNF_FILES = "sudo grep -r . /etc/dnf/dnf.conf /etc/dnf/libdnf5.conf.d --no-messages || true"


@pytest.fixture
def dressed(new_lab):
    labs = []

    def start(*parts, modules="firmware, kernel"):
        lab = new_lab("--hardware", "strix-halo", "--nodes", 1, *(f"--fit={p}" for p in parts))
        head = lab.cluster_file.read_text().partition("modules:")[0]
        lab.cluster_file.write_text(f"{head}modules: [{modules}]\n")
        labs.append(lab)
        return lab.nodes[0]

    yield start
    for lab in labs:
        lab("down")


@pytest.fixture
def node(dressed, strixup):
    node = dressed()
    strixup("apply", node.lab.cluster_file, "--yes")
    return node


def offer(node, part, version):
    node(f"sudo /usr/lib/lab/package offer {part} {version}")


def update_kernel(node, version):
    """As the owner would."""
    offer(node, "kernel", version)
    node("sudo dnf -y --refresh upgrade")
    assert version in installed(node)


def installed(node):
    return set(node("rpm -q --qf '%{VERSION} ' kernel-core").split())


def running(node):
    return node("uname -r").partition("-")[0]


def upgrade(strixup, node, expect=0):
    return strixup("upgrade", node.lab.cluster_file, "--system", "--yes", "--json", expect=expect)


def said(result):
    return " ".join(result.output.split())


def limit(node):
    return int(node("dnf --dump-main-config | grep ^installonly_limit").partition("=")[2])


def test_the_kernel_for_rollback_outlasts_one_kernel_update(node, strixup):
    node("sudo tee -a /etc/dnf/dnf.conf", stdin="installonly_limit=3\nexcludepkgs=fish\n")
    before = node(DNF_FILES)
    update_kernel(node, "6.18.10")
    update_kernel(node, "6.18.11")
    node("sudo grub2-set-default 2")
    offer(node, "kernel", "6.19.2")
    offer(node, "gpu-firmware", 20260622)

    assert upgrade(strixup, node).json["outcome"] == "changed"
    assert (running(node), limit(node)) == ("6.19.2", 5)
    assert installed(node) == {"6.18.9", "6.18.10", "6.18.11", "6.19.2"}

    node("sudo dnf -y install rsync")
    update_kernel(node, "6.19.3")
    assert strixup.json("apply", node.lab.cluster_file, "--yes")["changes"] == 0
    node("sudo dnf -y remove --oldinstallonly --limit=2 && sudo dnf -y autoremove")
    node("sudo dnf -y remove kernel-core-6.18.9")
    assert installed(node) == {"6.18.9", "6.19.2", "6.19.3"}

    assert strixup.json("rollback", node.lab.cluster_file, "--yes")["outcome"] == "changed"
    assert running(node) == "6.18.9"

    strixup("down", node.lab.cluster_file, "--purge", "--yes")
    assert node(DNF_FILES) == before


def test_apply_protects_an_unprotected_kernel_for_rollback_until_it_is_gone(node, strixup):
    before = node(DNF_FILES)
    offer(node, "kernel", "6.19.2")
    upgrade(strixup, node)
    # Earlier releases wrote no drop-in, and could leave four kernels.
    node("sudo rm /etc/dnf/libdnf5.conf.d/*strixup*")
    for version in ("6.18.10", "6.18.11"):
        offer(node, "kernel", version)
        node(f"sudo dnf -y --refresh --setopt=installonly_limit=0 install kernel-{version}")
    assert "Removing" in node.run("sudo dnf --assumeno install rsync").output

    strixup("apply", node.lab.cluster_file, "--yes")
    node("sudo dnf -y install rsync")
    update_kernel(node, "6.19.3")
    assert "6.18.9" in installed(node)

    update_kernel(node, "6.19.4")
    assert installed(node) == {"6.18.10", "6.18.11", "6.19.2", "6.19.3", "6.19.4"}
    strixup("apply", node.lab.cluster_file, "--yes")
    assert node(DNF_FILES) == before


def test_strixups_own_installations_remove_no_kernel(dressed, strixup):
    node = dressed(modules="host")
    for version in ("6.18.10", "6.18.11", "6.18.12"):
        offer(node, "kernel", version)
        node("sudo dnf -y --refresh --setopt=installonly_limit=0 upgrade")
    assert "Removing" in node.run("sudo dnf --assumeno install rsync").output

    strixup("apply", node.lab.cluster_file, "--yes")

    node("rpm -q podman")
    assert len(installed(node)) == 4


def test_what_a_hold_would_break_is_left_out_with_dnfs_reason(node, strixup):
    offer(node, "kernel", "6.19.2")
    offer(node, "gpu-firmware", 20260622)
    node("sudo dnf versionlock add kernel linux-firmware")

    held = upgrade(strixup, node)
    assert held.json["outcome"] == "current"
    for words in ("excluded by versionlock", "cannot install both linux-firmware-whence"):
        assert words in said(held)

    node("sudo dnf versionlock clear && echo excludepkgs=kernel | sudo tee -a /etc/dnf/dnf.conf")
    excluded = upgrade(strixup, node)
    assert excluded.json["outcome"] == "changed"
    assert "matches only excluded packages" in said(excluded)
    assert (installed(node), node(f"cat /lib/firmware/{BLOB}")) == ({"6.18.9"}, "20260622")


def test_a_repository_that_does_not_answer_is_never_taken_for_nothing_newer(node, strixup):
    def repository(urls, skip=1):
        text = f"[extra]\nbaseurl={urls}\ngpgcheck=0\nskip_if_unavailable={skip}\n"
        node("sudo tee /etc/yum.repos.d/extra.repo", stdin=text)

    repository("http://dnf.lab:81/ http://dnf.lab/")
    assert "did not answer" not in said(upgrade(strixup, node))

    for dead in ("http://dnf.lab:81/", "http://dnf.lab/gone/"):
        repository(dead)
        assert "Failed to get packages from: extra" in said(upgrade(strixup, node))

    repository("http://dnf.lab:81/", skip=0)
    refused = said(upgrade(strixup, node, expect=1))
    assert "dnf cannot tell what is newer" in refused
    assert "for repository" in refused

    repository("http://dnf.lab:81/")
    node("sudo rm /etc/yum.repos.d/lab.repo")
    assert "No package repository answers" in said(upgrade(strixup, node, expect=1))


def test_gpu_firmware_is_upgraded_and_rolled_back_with_no_repository(node, strixup):
    offer(node, "gpu-firmware", 20260810)
    assert upgrade(strixup, node).json["outcome"] == "current"

    node("sudo rm -r /srv/updates")
    offer(node, "gpu-firmware", 20260622)
    boots = node.boots()
    assert upgrade(strixup, node).json["outcome"] == "changed"
    assert (node(f"cat /lib/firmware/{BLOB}"), node.boots()) == ("20260622", boots + 1)

    node("sudo rm /etc/yum.repos.d/*")
    assert strixup.json("rollback", node.lab.cluster_file, "--yes")["outcome"] == "changed"
    assert (node(f"cat /lib/firmware/updates/{BLOB}"), node.boots()) == ("20260110", boots + 2)


def test_arguments_are_set_and_purged_though_the_default_kernel_was_removed(dressed, strixup):
    node = dressed()
    update_kernel(node, "6.18.10")
    node("sudo dnf -y remove kernel-core-6.18.10")
    assert node("sudo grubby --info=DEFAULT") == ""

    strixup("apply", node.lab.cluster_file, "--yes")
    assert kernel_arguments(node) >= GUIDE_ARGUMENTS

    strixup("down", node.lab.cluster_file, "--purge", "--yes")
    assert "gttsize" not in node("sudo grubby --info=ALL")


@pytest.mark.parametrize("line", ['GRUB_CMDLINE_LINUX=""', "", "export GRUB_CMDLINE_LINUX=quiet"])
def test_arguments_outlast_an_edit_of_grubs_defaults_and_a_kernel_update(dressed, strixup, line):
    node = dressed()
    node(f"sudo sed -i 's/^GRUB_CMDLINE_LINUX=.*/{line}/' /etc/default/grub")
    strixup("apply", node.lab.cluster_file, "--yes")

    node("sudo sed -i s/TIMEOUT=5/TIMEOUT=2/ /etc/default/grub")
    update_kernel(node, "6.18.10")
    node.reboot()
    assert running(node) == "6.18.10"
    assert kernel_arguments(node) >= GUIDE_ARGUMENTS
    assert ("quiet" in kernel_arguments(node)) == ("quiet" in line)

    strixup("down", node.lab.cluster_file, "--purge", "--yes")
    assert "iommu" not in node("cat /etc/default/grub")


def test_a_fresh_workstation_parks_unchanged_and_goes_on_after_its_updates(dressed, strixup):
    node = dressed("kernel=6.17.1", modules="host, firmware")
    node("sudo touch /etc/systemd/system/display-manager.service")
    offer(node, "kernel", "6.18.9")

    run = strixup.json("apply", node.lab.cluster_file, "--yes", expect=3)
    [finding] = run["outstanding"]
    assert run["changes"] == 0
    for command in ("sudo systemctl mask suspend.target", "sudo dnf upgrade --refresh kernel"):
        assert command in finding["remedy"]
        node(command, stdin="y\n")
    node.reboot()

    assert strixup.json("resume", node.lab.cluster_file)["state"] == "done"


def test_a_model_with_192_gb_and_another_pci_id_is_recognised(dressed, strixup):
    node = dressed("memory-gib=192", "gpu-id=15ff")

    run = said(strixup("apply", node.lab.cluster_file, "--yes", "--verbose"))

    assert "no Strix Halo GPU" not in run
    assert "The GPU may use 190464 MiB" in run


def test_dnf_installs_the_rpm_with_a_java_and_removes_it_whole(dressed, packages):
    node = dressed()
    node.receive(*packages.glob("*.rpm"), "strixup.rpm")
    helps = "/usr/share/man/man1/strixup-apply.1 /usr/share/bash-completion/completions/strixup*"

    node("sudo dnf -y install ./strixup.rpm")
    assert node("strixup --version").split()[1] == node("rpm -q --qf '%{VERSION}' strixup")
    assert "gateway" in node("strixup bundles list")
    assert len(node(f"grep -l -e detach {helps}").split()) == 2

    node("sudo dnf -y remove strixup")
    assert not node.run(f"ls -d /usr/bin/strixup /usr/share/strixup {helps}").stdout
