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
            "capacity": config.get("capacity", 0),
            "node": config["nodes"][0],
            "socket": str(endpoint.socket()),
        }
        self.shown = ("", "")

    def show(self, state: str, failure: str) -> None:
        """The state is starting, open or failed. The failure is the latest, even if it is over."""
        if (state, failure) == self.shown:
            return
        self.shown = (state, failure)
        draft = listing_file().with_suffix(".new")
        draft.parent.mkdir(parents=True, exist_ok=True)
        now = {"state": state, "failure": failure, "since": time.monotonic()}
        draft.write_text(json.dumps(self.fields | now))
        draft.replace(listing_file())
