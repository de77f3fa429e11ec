"""Keeps llama.cpp serving with no controller: supervisor.py run|complete|works|clean

All nodes start again together because llama-server cannot reach a worker twice, and a worker waits
for ever on a head that lost power.
"""

import json
import sys
from contextlib import suppress
from http.client import HTTPException

from endpoint import MARK, Endpoint, Refused
from engine import Engine
from log_rules import LlamaLog
from stage import container_processes
from verbs import obey

# A cached prompt up to this length takes about a second to read again.
FEW_TOKENS = 256
BYTES_OF_PROGRESS = 64 << 20


class Llama(Engine):
    program = "llama-server"
    log = LlamaLog
    # A long prompt is decoded in batches, and only the first count grows meanwhile.
    signs_of_work = ("llamacpp:n_decode_total", "llamacpp:tokens_predicted_total")
    proof_tokens = 8

    def role(self, rank: int) -> str:
        return "RPC worker"

    def progress(self) -> int:
        """Weights go from the disk to a GPU or a worker with no line logged and no page touched."""
        total = 0
        for process in container_processes():
            with suppress(OSError):
                total += int((process / "io").read_text().split()[1])
        return total // BYTES_OF_PROGRESS

    def probe_options(self, endpoint: Endpoint, timeout: float) -> dict[str, object] | None:
        """A probe takes a slot, and so drops the conversation that is cached there.

        So a server whose slots all hold one is not probed. If it is stuck, the next request shows
        that: a slot is then busy, and the counters stand still.
        """
        try:
            with endpoint.request(f"/slots{MARK}", None, timeout) as response:
                slots = json.load(response)
        except (Refused, HTTPException):
            return {}  # --no-slots hides them.
        idle = [slot for slot in slots if not slot["is_processing"]]
        if spare := [slot for slot in idle if slot.get("n_prompt_tokens", 0) <= FEW_TOKENS]:
            return {"id_slot": spare[0]["id"]}
        if len(idle) < len(slots):
            raise HTTPException("a slot is busy, and nothing has been decoded")
        return None


if __name__ == "__main__":
    obey(sys.argv[1], Llama())
