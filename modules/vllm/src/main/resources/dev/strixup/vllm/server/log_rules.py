"""What the output of vLLM, and of the all-reduce before it, says."""

import json
import re
from contextlib import suppress
from typing import Any

from endpoint import MARK
from engine import SERVER, Config, Log, Problem

# How vLLM refuses a chat with a model that only completes text.
NO_TEMPLATE = "you must provide a chat template"
NOISE = re.compile(r"No available shared memory broadcast|Waiting for creating a placement")
OVER_TCP = re.compile(r"via NET/Socket|NET/Socket : Using|Using network Socket")
OVER_RDMA = re.compile(r"via NET/IB/|Using network IB|Assigned NET plugin IB")
PREFIX = re.compile(r"^(\(.*?\) )*(\w+ [\d: -]+ \[.*?\] )?")


class VllmLog(Log):
    def __init__(self, stage: str, config: Config) -> None:
        super().__init__(stage, config)
        self.over_tcp = ""
        self.all_reduce: dict[str, Any] = {}

    def read(self, line: str) -> list[str]:
        if OVER_TCP.search(line):
            self.over_tcp = line[:500]
        self.over_rdma |= bool(OVER_RDMA.search(line))
        if self.stage != SERVER and line.startswith("all-reduce: "):
            with suppress(ValueError):
                self.all_reduce = json.loads(line.partition(" ")[2])
        return [] if f"{MARK} HTTP" in line else [line]

    def is_progress(self, line: str) -> bool:
        return not NOISE.search(line)

    def is_harmless(self, line: str) -> bool:
        return "WARNING" in line or NO_TEMPLATE in line

    def summary(self, line: str) -> str:
        return PREFIX.sub("", line)

    def facts(self) -> dict[str, Any]:
        return {"allReduce": self.all_reduce, "rdma": self.over_rdma} if self.all_reduce else {}

    def fault(self, ended: bool) -> Problem:
        if not (ended and self.config["rdma"] and self.over_tcp):
            return {}
        return {
            "problem": "RCCL fell back to TCP on an RDMA link",
            "evidence": self.over_tcp,
            "remedy": "Remove any NCCL_ variables from vllm.env and ray.env, and run `strixup"
            " doctor`. To serve over TCP, set network.transport to ethernet.",
        }

    def cause_of_hang(self, last_line: str) -> str:
        if "Capturing" in last_line:
            return "The log stops at graph capture: set eager to true in the recipe."
        return super().cause_of_hang(last_line)
