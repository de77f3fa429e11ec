"""Tells the gateway where the head's server is, and whether clients may use it."""

import json
import time
from pathlib import Path

from endpoint import Endpoint, runtime_folder
from engine import Config


def listing_file() -> Path:
    """Named after the service, as this file's folder is."""
    return runtime_folder() / "servers" / f"{Path(__file__).parent.name}.json"


class Listing:
    def __init__(self, config: Config, endpoint: Endpoint) -> None:
        self.fields = {
            "model": config["model"],
            "served_name": config["servedName"],
            "number": config["number"],
            "slots": config.get("slots", 1),
            "capacity": config.get("capacity", 0),
            "node": config["nodes"][0],
            "nodes": config["nodes"],
            "bytes": config.get("bytes", 0),
            "on_demand": config["onDemand"],
            "socket": str(endpoint.socket()),
            "candidate": "tuningRound" in config,
        }
        self.shown: dict[str, object] = {}
        self.since = 0.0

    def show(self, state: str, **more: object) -> None:
        """The state is starting, open, unloaded or failed. The gateway's Server has the rest."""
        if (now := more | {"state": state}) == self.shown:
            return
        if state != self.shown.get("state"):
            self.since = time.monotonic()
        self.shown = now
        draft = listing_file().with_suffix(".new")
        draft.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(json.dumps(self.fields | now | {"since": self.since}))
        draft.replace(listing_file())
