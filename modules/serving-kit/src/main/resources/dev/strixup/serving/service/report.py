"""Prints the state that a running supervisor keeps: report.py NAME

Every inspection asks for it, so this imports none of the supervisor, which takes far longer.
"""

import json
import os
import sys
import time

runtime = os.environ.get("XDG_RUNTIME_DIR", f"/run/user/{os.getuid()}")
with open(f"{runtime}/strixup/{sys.argv[1]}.json") as file:
    state = json.load(file)
print(json.dumps(state | {"seconds": int(time.monotonic() - state["since"])}))
