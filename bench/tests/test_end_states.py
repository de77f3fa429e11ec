import pytest

from strixbench import endstate
from strixlab.commands import LabError


def state(first, second, authorized, mtu=9000):
    return endstate.parse(
        {
            "node1": f"user key: ssh-ed25519 AAAA{first}\nmtu: {mtu}\n"
            f"authorized keys: ssh-ed25519 AAAA{authorized}\n",
            "node2": f"user key: ssh-ed25519 AAAA{second}\n",
        }
    )


SOUND = state("a", "b", authorized="b")


def test_states_match_when_other_keys_play_the_same_roles():
    endstate.require_same(SOUND, state("x", "y", authorized="y"), "unlike")


@pytest.mark.parametrize("authorized", ["a", "stranger"])
def test_the_wrong_key_in_a_role_is_a_difference(authorized):
    with pytest.raises(LabError, match="- node1 authorized keys: <node2 user key>"):
        endstate.require_same(SOUND, state("a", "b", authorized), "unlike")


def test_a_difference_names_the_node_the_aspect_and_both_facts():
    with pytest.raises(LabError) as failure:
        endstate.require_same(SOUND, state("a", "b", "b", mtu=1500), "unlike")
    assert str(failure.value) == "unlike:\n+ node1 mtu: 1500\n- node1 mtu: 9000"
