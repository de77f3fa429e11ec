"""What the unit and strixup ask of any engine's supervisor: run, state, complete or clean."""

import json
import os
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from endpoint import NO_ANSWER, Endpoint, Refused
from member import free_shared_memory, state_file

HERE = Path(__file__).parent
E = TypeVar("E", bound=Endpoint)


def obey(
    verb: str, api: type[E], proof_tokens: int, run: Callable[[dict[str, Any], E], None]
) -> None:
    if verb == "clean":
        state_file().unlink(missing_ok=True)
        free_shared_memory()
        return
    if verb == "state":
        state = json.loads(state_file().read_text())
        print(json.dumps(state | {"seconds": int(time.monotonic() - state["since"])}))
        return
    settings = json.loads((HERE / "service.json").read_text())
    settings |= json.loads((HERE / "signatures.json").read_text())
    key = (HERE / "key" / "key").read_text().strip() if settings["keyed"] else ""
    endpoint = api(settings["apiHost"], settings["apiPort"], key)
    if verb == "complete":
        try:
            print(json.dumps(endpoint.prove(proof_tokens, timeout=90)))
        except Refused as refusal:
            print(json.dumps({"refused": str(refusal)}))
        except NO_ANSWER as error:
            sys.exit(str(error))
        return
    # Leaving at once closes the links, which tells the others. The unit removes the container.
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    run(settings, endpoint)
