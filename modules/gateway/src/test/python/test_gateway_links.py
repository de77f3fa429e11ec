"""The real links.py and agent.py behind the real gateway, with a stand-in for ssh."""

import json
import os
import signal
import sys
from pathlib import Path

import pytest
from gateway_site import STREAM, TOKENS, opened, refusal, tokens

from strixlab.gateway import MODEL, SOURCE, soon
from strixlab.mockengine import Engine

PLAN = {1: {"model": MODEL, "nodes": ["far"], "bytes": 1, "on_demand": True}}


class OtherNode:
    def __init__(self, site):
        self.site, gateway = site, site.gateway
        self.folder = gateway.folder / "far"
        (self.folder / "strixup/servers").mkdir(parents=True)
        # The agent starts in the user's home, whose files are no modules of its own.
        (self.folder / "json.py").write_text("raise SystemExit")
        self.engine = Engine(self.folder / "engine.sock")
        gateway.cleanup.callback(self.engine.crash)
        ssh, stand_in = gateway.folder / "ssh", Path(__file__).with_name("gateway_ssh.py")
        ssh.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{stand_in}" "$@"\n')
        ssh.chmod(0o700)
        path = f"{gateway.folder}:{os.environ['PATH']}"
        gateway.environment |= {"PATH": path, "OTHER_NODE": str(self.folder)}
        gateway.list_server("absent")
        gateway.set_plan(PLAN, room={"far": 1}, heads=["far"], sshConfig="none")
        gateway.start(sys.executable, "-B", SOURCE / "links.py", gateway.settings)
        self.show("unloaded")

    def show(self, state, listed_as=""):
        fixed = {"number": 1, "node": "far", "socket": self.engine.server_address, "capacity": 0}
        now = {"state": state, "since": 1e9, "order": self.order()}
        draft = self.folder / "draft"
        draft.write_text(json.dumps(fixed | now))
        draft.replace(self.folder / "strixup/servers/mock.json")
        self.expect(listed_as or state)

    def expect(self, *states):
        soon(lambda: [it["state"] for it in self.listed()] == [*states], f"it is not {states}")

    def listed(self):
        return self.site.state()["servers"]

    def order(self):
        file = self.folder / "strixup/orders/1"
        return file.read_text() if file.exists() else ""

    def load(self, listed_as=""):
        waiter = self.site.waiter()
        soon(lambda: self.order().startswith("load"), "no order has arrived")
        self.show("open", listed_as)
        return waiter.getresponse()


@pytest.fixture
def far():
    with opened() as site:
        yield OtherNode(site)


def test_a_request_loads_and_reaches_a_server_on_another_node(far):
    answer = far.load()
    assert (answer.getheader("X-Strixup-Node"), tokens(answer)) == ("far", TOKENS)
    (listed,) = far.listed()
    assert listed["capacity"] == 120
    assert listed["since"] < 1e9


def test_a_lost_connection_takes_the_server_away_until_it_is_made_again(far):
    far.load().read()
    os.kill(int((far.folder / "agent.pid").read_text()), signal.SIGKILL)
    far.expect()
    far.expect("open")
    assert tokens(far.site.ask(body=STREAM)) == TOKENS


def test_an_sshd_that_forwards_nothing_is_named(far):
    (far.folder / "no-forwarding").touch()
    assert refusal(far.load(listed_as="failed")) == (503, "server_down")
    assert far.listed()[0]["failure"] == "sshd on far forwards no socket"
    (far.folder / "no-forwarding").unlink()
    far.expect("open")


def test_a_node_that_the_plan_has_dropped_is_reached_until_its_server_stops(far):
    far.load().read()
    far.site.gateway.set_plan({})
    far.show("failed")
    soon(lambda: not far.order(), "the order is still there")
    ssh = Path("/proc", (far.folder / "ssh.pid").read_text())
    (far.folder / "strixup/servers/mock.json").unlink()
    far.expect()
    soon(lambda: not ssh.exists(), "the connection is still open")
