"""Asks the server on this node for several pages. installed.py runs it."""

import time
from typing import Any

from endpoint import MARK, NO_ANSWER, Endpoint, Erred, Refused


def main(
    endpoint: Endpoint, config: dict[str, Any], requests: dict[str, object], pause: str, limit: str
) -> dict[str, Any]:
    """Each path has its body, or None. Asking ends at the first that gets no answer in time."""
    time.sleep(float(pause))
    answers, refusals, deadline = {}, {}, time.monotonic() + float(limit)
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
