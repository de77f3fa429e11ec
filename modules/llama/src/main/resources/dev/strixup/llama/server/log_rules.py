"""What the output of llama-server or of an RPC server says."""

import re
import time
from typing import Any

from engine import Config, Log, Problem

STAMP = re.compile(r"^\d+\.\d\d\.\d{3}\.\d{3} ")
PLACEMENT = re.compile(r"model buffer size|offloaded \d+/\d+ layers")
# A good start opens some twenty connections to each worker, and a repeated prompt warns of n_past.
CHATTER = re.compile(r"Accepted client|Client connection closed|recv returned 0|RDMA probed|n_past")
# At the level that tells the placement, each request logs thirty lines, the watchdog's probes too.
ROUTINE = re.compile(r"(I |\s)(?!.*progress)")
PROMPT_SPEED = re.compile(r"prompt eval time")
OUTPUT_SPEED = re.compile(r" eval time = +\S+ ms / +(?!1 )\d+ ")
# A worker's banner and the head's log both list their devices like this.
DEVICE = re.compile(r"(?:^ +|- )(\w+ *: .* \(\d+ MiB, \d+ MiB free\))$")
NO_GPU = re.compile(r"(CPU|BLAS|AMX|RPC\d*) *:|.*llvmpipe")


class LlamaLog(Log):
    def __init__(self, stage: str, config: Config) -> None:
        super().__init__(stage, config)
        self.placement: list[str] = []
        self.devices: list[str] = []
        self.devices_listed = False
        self.loaded = False
        self.prompt_speed = ""

    def read(self, line: str) -> list[str]:
        line = STAMP.sub("", line)
        self.learn(line)
        return self.worth_showing(line)

    def summary(self, line: str) -> str:
        return line.removeprefix("I ")

    def facts(self) -> dict[str, Any]:
        return {"placement": list(self.placement)}

    def cause_of_hang(self, last_line: str) -> str:
        return "A frozen worker looks like this from the head."

    def learn(self, line: str) -> None:
        if not self.devices_listed:
            if device := DEVICE.search(line):
                self.devices.append(device[1])
            # The first line of another kind ends the list.
            self.devices_listed = bool(self.devices) and not device
        if PLACEMENT.search(line) and not self.loaded:
            self.placement.append(line)
        if "prompt processing" in line:
            self.last_work = time.monotonic()
        # Each connection negotiates its own transport, and the last one carries the model.
        if "Accepted client" in line:
            self.over_rdma = False
        self.over_rdma |= "RDMA activated" in line

    def fault(self, ended: bool) -> Problem:
        """Without a GPU, llama.cpp computes on the processor and answers as usual, but slowly."""
        if not (self.config["gpu"] and self.devices_listed):
            return {}
        if not all(NO_GPU.match(device) for device in self.devices):
            return {}
        return {
            "problem": "llama.cpp found no GPU, and would compute on the processor",
            "evidence": "\n".join(["Its devices are:", *self.devices]),
            "remedy": "Run `strixup doctor`, which checks the GPU's driver and the user's groups."
            " toolbox.image must be built for ROCm or Vulkan. To serve without a GPU, set"
            " toolbox.accelerator to cpu.",
        }

    def worth_showing(self, line: str) -> list[str]:
        if not line or CHATTER.search(line):
            return []
        if not self.loaded or not ROUTINE.match(line):
            self.loaded |= "listening on " in line
            return [line]
        if PROMPT_SPEED.search(line):
            self.prompt_speed = line
            return []
        return [self.prompt_speed, line] if OUTPUT_SPEED.search(line) else []
