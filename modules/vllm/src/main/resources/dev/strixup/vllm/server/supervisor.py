"""Keeps vLLM serving with no controller: supervisor.py run|complete|works|clean"""

import sys
from contextlib import suppress
from pathlib import Path

from engine import SERVER, Engine, Problem
from log_rules import NO_TEMPLATE, VllmLog
from verbs import obey

# Within the folder that container.sh gives AITER for each image.
LOCKS = ("build/*/lock", "build/*/*.lock", "package/jit/build/lock_*", "package/jit/build/*/*/lock")


class Vllm(Engine):
    program = "vLLM"
    log = VllmLog
    # The cache's use grows during a long prefill, when no token is counted yet.
    signs_of_work = (
        "vllm:generation_tokens_total",
        "vllm:prompt_tokens_total",
        "vllm:kv_cache_usage_perc",
    )
    proof_tokens = 24

    def before_round(self) -> None:
        """A killed rank leaves its locks, and AITER waits for ever if a new process has its id."""
        for folder in Path.home().glob(".cache/vllm/strixup-kernels/*/aiter"):
            for pattern in (*LOCKS, *(f"{lock}.steal" for lock in LOCKS)):
                for lock in folder.glob(pattern):
                    with suppress(OSError):
                        lock.unlink()

    def needs_reset(self, stage: str, problem: Problem) -> bool:
        """Ray's ranks inherit the GID that it found when it started, which may have moved."""
        return stage == "wait for Ray" or (stage == SERVER and "fabric" in problem)

    def cannot_chat(self, refusal: str) -> bool:
        return NO_TEMPLATE in refusal


if __name__ == "__main__":
    obey(sys.argv[1], Vllm())
