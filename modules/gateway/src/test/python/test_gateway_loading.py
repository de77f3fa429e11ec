"""Replicas and loading on demand, in the simulation."""

from collections import Counter

import pytest
from gateway_program import traffic
from gateway_simulation import DRAIN, WAIT, Supervisor, World, planned

X, Y = planned("x"), planned("y")
REPLICAS = [planned("x", node, on_demand=False) for node in "ab"]


def serving(*plan, **options):
    """A world in which x has answered one request."""
    world = World(*plan, **options)
    world.call("x")
    world.run(20)
    assert world.outcomes() == {"answered"}
    return world


def editing(world, changes, download=0, clients=""):
    """For `run`."""
    run, send = world.edit(changes, download), world.clients(*clients)
    return lambda: (next(run, None), send())


@pytest.mark.parametrize("seed", range(3))
def test_clients_of_two_models_cause_neither_thrashing_nor_starvation(seed):
    world = World(X, Y, seed=seed, lateness=0.3, load_seconds=[20])
    world.run(1200, world.clients(*"xyxyxy"))
    assert world.outcomes() == {"answered"}
    assert 20 * world.loads.total() <= 1200 / 3
    assert world.longest_wait() < 130


def test_a_model_with_a_backlog_is_not_reloaded_before_the_one_it_made_way_for():
    world = World(X, Y, capacity=1)
    for _ in range(40):
        world.call("x")
    world.run(1)
    late = world.call("y")
    world.run(60)
    assert late.outcome == "answered"
    world.run(200)
    assert world.loads == {1: 2, 2: 1}


def test_only_the_least_recently_used_model_makes_way():
    world = World(*(planned(name, size=40) for name in "xyz"))
    for model in "xyxz":
        world.call(model)
        world.run(30)
    assert world.loaded() == {1, 3}


def test_a_request_is_cut_only_at_the_drain_limit():
    world = serving(X, Y)
    endless = world.call("x", seconds=10 * DRAIN)
    world.run(30)
    other = world.call("y")
    world.run(DRAIN)
    assert endless.outcome is None
    world.run(30)
    assert (endless.outcome, other.outcome) == ("cut", "answered")


def test_a_server_in_doubt_finishes_its_requests():
    world = serving(X)
    running = world.call("x", seconds=20)
    world.run(1)
    world.supervisors[1].enter("doubtful", 30)
    world.run(30)
    assert (running.outcome, world.loaded()) == ("answered", set())


def test_idle_time_counts_from_the_end_of_the_last_request():
    world = World(planned("x", idle=30))
    world.call("x", seconds=100)
    world.run(135)
    assert world.loaded() == {1}
    world.run(20)
    assert world.loaded() == set()


def test_a_failed_load_refuses_its_clients_and_is_not_repeated_unasked():
    world = World(X)
    world.supervisors[1].fails_next_load = True
    world.call("x")
    world.run(200)
    assert (world.outcomes(), world.loads) == ({traffic.Refusal.SERVER_DOWN}, {1: 1})


@pytest.mark.parametrize("clients", ["", "x", "xyxy"])
def test_an_unproven_server_is_loaded_once_however_busy_the_others_are(clients):
    world = World(X, Y, planned("z"))
    send = world.clients(*clients)
    world.run(30, send)
    world.supervisors[3].proven = False
    world.run(150, send)
    assert world.supervisors[3].proven
    world.run(200, send)
    assert world.loads[3] == 1


def test_a_woken_server_stays_for_its_time():
    world = World(X, Y)
    world.traffic.loader.pinned_until[1] = 100
    world.run(5)
    call = world.call("y")
    world.run(90)
    assert world.loaded() == {1}
    world.run(30)
    assert call.outcome == "answered"


def test_a_server_that_is_briefly_out_of_reach_keeps_its_memory():
    world = serving(planned("x", "ba"), Y)
    world.supervisors[1].unheard_until = world.now + 30
    call = world.call("y")
    world.run(60)
    assert call.outcome == "answered"


def test_a_server_whose_head_dies_while_it_loads_frees_its_other_nodes():
    world = World(planned("x", "ba"), Y)
    world.call("x")
    world.run(5)
    world.supervisors[1].crash("dead", 10 * WAIT)
    call = world.call("y")
    world.run(90)
    assert call.outcome == "answered"


def test_a_server_that_waits_for_a_dead_worker_displaces_nothing():
    world = serving(X, planned("y", "ab"))
    world.supervisors[2].enter("gathering", 180)
    world.run(1)
    world.call("y")
    world.run(100)
    assert world.loaded() == {1}


def test_a_model_that_becomes_always_loaded_is_not_unloaded():
    world = serving(X)
    running = world.call("x", seconds=20)
    world.run(1)
    world.replan(1, planned("x", on_demand=False))
    world.run(30)
    assert (running.outcome, world.loaded()) == ("answered", {1})


def test_a_model_that_becomes_on_demand_serves_on_and_does_not_block_the_run():
    world = serving(planned("x", on_demand=False))
    world.replan(1, X)
    world.replan(2, planned("y", on_demand=False))
    call = world.call("x")
    world.run(10)
    assert (call.outcome, world.traffic.loader.overfull()) == ("answered", [])


def test_a_dropped_servers_order_does_not_reach_the_next_one_of_its_number():
    world = serving(X, Y)
    world.call("y")
    world.run(30, editing(world, {1: None}))
    world.replan(1, planned("z"))
    world.supervisors[1] = Supervisor(world, 1)
    world.run(30)
    assert world.loaded() == {2}


def test_a_server_whose_number_goes_to_another_model_answers_only_for_its_own():
    world = serving(planned("x", on_demand=False))
    run = editing(world, {1: planned("y", on_demand=False)}, download=50)
    world.run(3, run)
    old, new = world.call("x"), world.call("y")
    world.run(40, run)
    assert (old.outcome, new.outcome) == ("answered", None)
    world.run(40, run)
    assert new.outcome == "answered"


@pytest.mark.parametrize("download", [100, 2 * WAIT])
def test_an_on_demand_model_answers_throughout_its_move(download):
    world = World(X)
    moves = {1: None, 2: planned("x", "b"), 3: planned("y", on_demand=False)}
    world.run(download + 60, editing(world, moves, download, clients="x"))
    assert (world.outcomes(), world.loaded()) == ({"answered"}, {2, 3})
    assert world.longest_wait() < 20


def test_clients_of_a_new_model_wait_until_it_starts_or_the_run_stops():
    world = World(X)
    run = editing(world, {2: planned("y", "b")}, download=50)
    world.run(1, run)
    world.call("y")
    world.run(80, run)
    assert world.outcomes() == {"answered"}

    world.replan(3, planned("z", "c"))
    call = world.call("z")
    world.run(50)
    world.traffic.holds.all.clear()
    assert call.outcome is None
    world.run(1)
    assert call.outcome == traffic.Refusal.SERVER_DOWN


@pytest.mark.parametrize("on_demand", [False, True])
@pytest.mark.parametrize("size", [None, 30])
@pytest.mark.parametrize("restarts", [False, True])
def test_a_server_counts_at_its_old_size_until_the_run_stops_it(on_demand, size, restarts):
    world = serving(planned("x", size=70, on_demand=on_demand), planned("y", size=30))
    heir = size and planned("x", size=size, on_demand=on_demand)
    run = editing(world, {2: planned("y", size=70), 1: heir}, download=100)
    world.replan(3, planned("z", size=70))
    world.supervisors[3] = Supervisor(world, 3)
    world.run(3, run)
    if restarts:
        world.restart_scheduler()
    call = world.call("z")
    world.run(60, run)
    assert call.outcome == ("answered" if on_demand else None)
    world.run(150, run)
    assert call.outcome == "answered"


def test_an_on_demand_model_loads_while_its_neighbour_is_being_replaced():
    world = World(X, planned("old", size=40, on_demand=False))
    run = editing(world, {2: None, 3: planned("new", size=40, on_demand=False)}, 100, clients="x")
    world.run(150, run)
    assert (world.outcomes(), world.loads[1]) == ({"answered"}, 1)
    assert world.longest_wait() < 20


def test_a_conversation_stays_on_its_replica_unless_that_is_full():
    world = serving(*REPLICAS, slots=2)

    def replica(conversation, seconds=1):
        call = world.call("x", seconds, conversation)
        world.run(2)
        return call.server

    homes = {name: replica(name) for name in "pqrstu"}
    assert Counter(homes.values()) == {1: 3, 2: 3}
    assert {name: replica(name) for name in "usqrtp"} == homes
    assert [replica("p", 100) == homes["p"] for _ in range(3)] == [True, True, False]


@pytest.mark.parametrize("slots", [1, 4, 256])
def test_eight_clients_spread_evenly_over_two_replicas(slots):
    world = serving(*REPLICAS, slots=slots)
    send = world.clients(*"x" * 8)
    for _ in range(10):
        world.run(4, send)
        world.run(1, send)
        assert abs(len(world.running_on(1)) - len(world.running_on(2))) <= 1
    assert Counter(call.server for call in world.calls[1:] if call.outcome).keys() == {1, 2}


def test_clients_do_not_wait_while_one_replica_is_held_or_dead():
    world = serving(*REPLICAS)
    world.calls.clear()
    send = world.clients(*"xxxx")
    world.traffic.holds.hold("run", [1], world.now)
    world.run(20, send)
    world.supervisors[1].crash("dead", 100)
    world.traffic.holds.release("run", False, world.now)
    world.run(20, send)
    assert (world.outcomes(), world.longest_wait()) == ({"answered"}, 1)
