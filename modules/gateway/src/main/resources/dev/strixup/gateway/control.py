"""What the scheduler does for strixup's own commands, which ask-scheduler.sh brings."""

import json
import time
from dataclasses import asdict

from dispatcher import Dispatcher
from holds import Holds
from replies import Reply

PIN_SECONDS = 120


def obey(dispatcher: Dispatcher, verb: str, holder: str = "", servers: str = "") -> Reply:
    """Each command is answered with the whole state."""
    dispatcher.advance()
    traffic, now = dispatcher.traffic, time.monotonic()
    numbers = [int(number) for number in servers.split(",") if number]
    if verb == "hold":
        traffic.holds.hold(holder, numbers, now)
    elif verb in ("release", "release-interrupted"):
        traffic.holds.release(holder, verb != "release", now)
    elif verb == "trust":
        traffic.holds = Holds()
    elif verb == "wake":
        traffic.loader.pinned_until |= dict.fromkeys(numbers, now + PIN_SECONDS)
    dispatcher.count_connections()
    dispatcher.advance()
    dispatcher.node.save_holds(traffic.holds)
    state = {
        "servers": [asdict(server) for server in traffic.servers.values()],
        "models": dispatcher.gauges(),
        "held": bool(traffic.holds.all),
        "draining": traffic.worth_draining(holder, now),
        "overfull": traffic.loader.overfull(),
        "requests": dispatcher.tally.rows(),
    }
    return Reply(200, {}, json.dumps(state))
