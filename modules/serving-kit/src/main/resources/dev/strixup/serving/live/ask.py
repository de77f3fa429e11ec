"""Asks the server on this node, with its key. Runs in the service's folder:

  ask.py PAUSE TIMEOUT < REQUESTS

REQUESTS gives each path its body, or null. Asking ends at the first that gets no answer in time.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

from endpoint import MARK, NO_ANSWER, Endpoint, Erred, Refused


def main(pause: float, timeout: float, requests: dict[str, object]) -> dict[str, Any]:
    config = json.loads(Path("service.json").read_text())
    key = Path("key/key").read_text().strip() if config["keyed"] else ""
    endpoint = Endpoint(config["apiHost"], config["apiPort"], key)
    time.sleep(pause)
    answers, refusals, deadline = {}, {}, time.monotonic() + timeout
    for path, body in requests.items():
        left = max(0.1, deadline - time.monotonic())
        try:
            with endpoint.request(path + MARK, body, left) as response:
                answers[path] = response.read().decode()
        except (Refused, Erred) as refusal:
            refusals[path] = str(refusal)
        except NO_ANSWER:
            break
    command = " ".join(config["stages"]["server"])
    return {"at": time.monotonic(), "command": command, "answers": answers, "refusals": refusals}


if __name__ == "__main__":
    print(json.dumps(main(float(sys.argv[1]), float(sys.argv[2]), json.load(sys.stdin))))
