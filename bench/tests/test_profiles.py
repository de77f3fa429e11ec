import json

from strixbench import profiles


def call(step, started, millis, verb="APPLY"):
    return {"step": step, "verb": verb, "startedAt": started, "millis": millis}


def logged(second, message):
    return json.dumps({"__REALTIME_TIMESTAMP": str(second * 10**6), "MESSAGE": message})


def test_nodes_that_work_on_a_step_at_once_count_once():
    timeline = [
        call("packages", 9000, 1000),
        call("packages", 1000, 4000),
        call("packages", 2000, 1000),
        call("packages", 4000, 2000),
        call("node", 3000, 500, "REBOOT"),
    ]
    assert profiles.by_step(timeline) == {"packages": 6, "reboot": 0.5}


def test_an_outage_is_split_at_the_phases_within_it():
    journal = [
        logged(5, "strixup: loading: the old model"),
        logged(11, "strixup: waiting: for node2"),
        logged(13, "strixup: checking: all-reduce"),
        logged(14, "loading a library"),
        logged(16, "strixup: loading: starting vLLM"),
    ]
    phases = profiles.by_phase("\n".join(journal), 10, 20)
    assert phases == {"restarting": 1, "waiting": 2, "checking": 3, "loading": 4}
