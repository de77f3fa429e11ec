"""Seeded faults at random moments of a bring-up, which must end as a clean one does."""

import random
import threading
import time
from collections import Counter
from difflib import unified_diff

import pytest

from engines import background, cluster, kill, status
from harness import eventually

KINDS = ["cli", "worker", "server", "drop", "freeze", "power", "away"]
SETTINGS = "modules: [host, firmware, kernel, network]\n"

# The public keys and the profile's id are made anew in each run, and are left out.
END_STATE = r"""
cat /proc/cmdline /etc/default/grub.d/*strixup*
dpkg-query -W -f '${Package} ${Status}\n'; dpkg --audit
id -nG; loginctl show-user ops -p Linger
nmcli -g NAME,DEVICE connection show | sort
nmcli -g ipv4.addresses,connection.zone,802-3-ethernet.mtu connection show strixup-fabric
ip -br -4 address show fab0 | sed 's/@if[0-9]* *//'; cat /sys/class/net/fab0/mtu
cat /etc/ssh/ssh_config.d/*strixup*; wc -l < .ssh/authorized_keys; ls .ssh
ssh -o BatchMode=yes 192.168.100.$((3 - $(hostname | tr -dc 0-9))) hostname
"""
ORDERED_REBOOTS = "sudo journalctl -q -t systemd-logind | grep -c 'System is rebooting' || true"


@pytest.fixture(scope="module")
def lab_and_clean_state(new_lab, strixup, tmp_path_factory):
    lab = new_lab("--no-serving")
    strixup("apply", cluster(lab, tmp_path_factory.mktemp("clean"), "clean", SETTINGS), "--yes")
    assert [node(ORDERED_REBOOTS) for node in lab.nodes] == ["1", "1"]
    return lab, [node(END_STATE) for node in lab.nodes]


class Storm:
    """One bring-up, followed by a command as a user would follow it, and struck until it ends."""

    def __init__(self, lab, strixup, file, chance):
        self.lab, self.strixup, self.file, self.chance = lab, strixup, file, chance
        self.repairs = {}
        strixup("apply", file, "--yes", "--detach")
        self.follower = background(strixup, "apply", file, "--yes", "--json")

    def strike(self, kind):
        """Tells whether the fault fell on a run that was under way."""
        node = self.chance.choice([1, 2])
        pause = self.chance.uniform(*{"freeze": (2, 20), "away": (15, 25)}.get(kind, (0, 3)))
        if kind == "cli":
            self.follower.kill()
            self.follower.communicate()
            if status(self.strixup, self.file)["state"] != "running":
                return False
            self.follower = background(self.strixup, "apply", self.file, "--yes", "--json")
            return True
        if kind in ("worker", "server"):
            eventually(lambda: kill(self.strixup, kind) or not self.under_way(), what=f"the {kind}")
            return self.under_way()
        if node in self.repairs:
            self.repairs.pop(node).join()
        if not self.under_way():
            return False
        if kind in ("drop", "freeze"):
            self.lab("link", node, kind)
            repair = ("link", node, "thaw")
        else:
            self.lab("power", node, "off")
            repair = ("power", node, "on")
        self.repairs[node] = threading.Timer(pause, self.lab, repair)
        self.repairs[node].start()
        return True

    def under_way(self):
        return self.follower.poll() is None

    def outcome(self):
        for repair in self.repairs.values():
            repair.join()
        if not self.follower.stdout.closed:
            output = self.follower.communicate(timeout=900)
            assert self.follower.returncode == 0, output
        return status(self.strixup, self.file)


def weather(lab_and_clean_state, strixup, folder, seed, each):
    """Repeats the bring-up on fresh nodes until every kind of fault has fallen `each` times."""
    lab, clean = lab_and_clean_state
    chance = random.Random(seed)
    due = KINDS * each
    chance.shuffle(due)
    struck = Counter()
    for number in range(1, 40):
        lab.up("--no-serving")
        file = cluster(lab, folder, f"storm{number}", SETTINGS)
        storm = Storm(lab, strixup, file, chance)
        for _ in range(min(len(due), 14)):
            time.sleep(chance.uniform(0, 7))
            if storm.under_way() and storm.strike(due[-1]):
                struck[due.pop()] += 1
        outcome = storm.outcome()
        print(f"run {number}: {outcome['state']}, after {dict(struck)}")
        assert outcome["state"] == "done", outcome
        for node in lab.nodes:
            node.await_boot()
        for node, expected in zip(lab.nodes, clean, strict=True):
            found = node(END_STATE)
            assert found == expected, "\n".join(
                unified_diff(expected.split("\n"), found.split("\n"))
            )
        assert all(int(node(ORDERED_REBOOTS)) <= 1 for node in lab.nodes)
        if not due:
            return
    pytest.fail(f"the runs ended too soon for {due}")


def test_one_fault_of_each_kind_leaves_the_end_state_as_it_is(
    lab_and_clean_state, own_strixup, tmp_path
):
    weather(lab_and_clean_state, own_strixup, tmp_path, seed=1, each=1)


@pytest.mark.slow
def test_eight_faults_of_each_kind_leave_the_end_state_as_it_is(
    lab_and_clean_state, own_strixup, tmp_path
):
    weather(lab_and_clean_state, own_strixup, tmp_path, seed=2, each=8)
