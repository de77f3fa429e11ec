"""The scheduler under seeded random clients, faults and runs, in the simulation."""

import random
from dataclasses import replace

import pytest
from gateway_program import traffic
from gateway_simulation import ROOM, WAIT, Supervisor, World, planned


def random_plan(dice):
    plan = [planned("r", node, 20, on_demand=False) for node in dice.sample("abc", 2)]
    for model in "wxyz":
        size, idle = dice.choice([25, 40, ROOM - 40]), dice.choice([0, 20])
        for nodes in dice.choice([["a"], ["b"], ["a", "b"], ["ab"], ["ca"], ["bc", "a"], ["cab"]]):
            plan.append(planned(model, nodes, size, idle=idle))
    return plan


class Walk:
    """Random clients, with random faults and runs."""

    def __init__(self, seed):
        self.dice = dice = random.Random(seed)
        self.world = World(
            *random_plan(dice),
            seed=seed,
            lateness=dice.choice([0, 0.3, 0.6]),
            load_seconds=[1, 5, 30],
            capacity=dice.choice([0, 2]),
        )
        self.run = iter(())

    def second(self):
        dice, world = self.dice, self.world
        if dice.random() < 0.15:
            world.call(dice.choice("rwxyz"), dice.choice([1, 1, 4, 15, 15, 80]), dice.choice("pq"))
        next(self.run, None)
        if dice.random() < 0.06:
            self.disturb(dice.choice(list(world.supervisors.values())))

    def disturb(self, server):
        dice, world = self.dice, self.world
        match dice.choice(["load", "crash", "doubt", "node", "link", "scheduler", "leave", "run"]):
            case "load":
                server.fails_next_load = True
            case "crash" if server.phase == "serving":
                server.crash()
            case "doubt" if server.phase == "serving":
                server.enter("doubtful", 10)
            case "node":
                node, seconds = dice.choice("bc"), dice.choice([20, 150])
                for it in world.supervisors.values():
                    if node in it.given.nodes:
                        it.crash("dead" if node == it.given.nodes[0] else "gathering", seconds)
            case "link" if server.given.nodes[0] != "a" and server.listing:
                server.unheard_until = world.now + dice.randint(1, 20)
            case "scheduler":
                world.restart_scheduler()
            case "leave" if world.open_calls:
                world.end(dice.choice(list(world.open_calls)), "left")
            case "run" if next(self.run, "over") == "over":
                self.run = dice.choice(
                    [self.restart(server.number), self.add_a_model(), self.edit()]
                )

    def edit(self):
        """Resizes an on-demand server, or moves it, which gives it a new number."""
        dice, world = self.dice, self.world
        number = dice.choice(list(filter(world.plan.is_on_demand, world.plan.servers)))
        resized = replace(world.plan.servers[number], bytes=dice.choice([25, 40, ROOM - 40]))
        moved = replace(resized, nodes=dice.sample("abc", dice.randint(1, 2)))
        changes = dice.choice([{number: resized}, {number: None, 100 + world.now: moved}])
        yield from world.edit(changes, dice.choice([0, 40]))

    def restart(self, number):
        world = self.world
        yield from world.drain(number)
        world.supervisors[number].crash("dead", 2)
        world.supervisors[number].proven = False
        world.traffic.holds.release("run", True, world.now)

    def add_a_model(self):
        world, number = self.world, 99
        if number not in world.supervisors:
            world.replan(number, planned("new", "ab", 20, on_demand=False))
            yield
            yield
            while world.traffic.loader.overfull():
                yield
            world.supervisors[number] = Supervisor(world, number)

    def settle(self):
        """Without new faults, all requests end, all servers are proven and all models answer."""
        world = self.world
        for supervisor in world.supervisors.values():
            supervisor.fails_next_load = False
        world.run(160, lambda: next(self.run, None))
        last = [world.call(model) for model in "rwxyz"]
        for _ in range(WAIT // 10):
            if world.open_calls or any(it.listed().unproven for it in world.supervisors.values()):
                world.run(10, lambda: next(self.run, None))
        assert not any(it.listed().unproven for it in world.supervisors.values())
        assert {call.outcome for call in last} == {"answered"}
        assert not world.open_calls
        assert traffic.Refusal.WAITED_TOO_LONG not in world.outcomes()


@pytest.mark.parametrize("seed", range(20))
def test_the_rules_hold_through_random_faults(seed):
    walk = Walk(seed)
    walk.world.run(400, walk.second)
    walk.settle()
