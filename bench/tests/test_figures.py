from strixbench import figures, reboots, table
from strixbench.stopwatch import Timing


def times(*seconds):
    return figures.times([Timing(each, 0, 0, "") for each in seconds])


def call(node, verb, started, millis):
    return {"node": node, "verb": verb, "startedAt": started, "millis": millis}


PARTS = {"noop": {"tools": {"strixup": times(1, 2, 60), "Ansible": times(30), "pyinfra": times(1)}}}


def test_a_spread_has_the_median_and_the_extremes_and_keeps_the_order_of_its_samples():
    assert figures.spread([9, 1, 2]) == {"median": 2, "min": 1, "max": 9, "samples": [9, 1, 2]}


def test_a_ratio_is_the_peers_median_over_ours_and_exists_only_for_parts_that_ran():
    assert figures.ratios(PARTS) == {"noopVsAnsible": 15, "noopVsPyinfra": 0.5}


def test_the_table_gives_each_peer_its_factor_and_a_single_run_no_spread():
    assert table.markdown(PARTS).splitlines()[2:] == [
        "| Nothing to change | 2.00 s (1.00 to 60.00) | 30.0 s, 15.0x | 1.00 s, 0.5x |"
    ]


def test_the_table_gives_a_command_after_many_runs_as_a_factor_of_the_same_after_few():
    commands = {"status": {"few": times(0.2), "many": times(0.25)}}
    aged = {"runs": {"few": 10, "many": 1000}, "commands": commands}
    assert table.markdown({"aged": aged}).splitlines()[2:] == [
        "| `status` after 10 runs | 0.20 s |  |",
        "| `status` after 1,000 runs | 0.25 s, 1.25x | At most 1.5x |",
    ]


def test_a_reboots_gap_ends_with_the_first_call_after_that_reboot():
    timeline = [
        call("node1", "INSPECT", 0, 500),
        call("node1", "REBOOT", 1000, 5000),
        call("node2", "REBOOT", 6500, 5000),
        call("node1", "INSPECT", 12_000, 500),
        call("node2", "INSPECT", 12_100, 500),
    ]
    assert reboots.gaps(timeline, {"node1": 5.5, "node2": 10.0}) == [1.0, 2.0]
