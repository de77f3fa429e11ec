"""What a supervisor needs in order to load its model only when the gateway asks for it."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from endpoint import runtime_folder

SERVICE = Path(__file__).parent.name
SECONDS_TO_FREE = 20
SECONDS_WITHOUT_A_FALL = 2
SLACK_BYTES = 256 << 20


class Unloaded(Exception):
    """The gateway wants this server's memory, or its model has been idle for long."""


def order(number: int) -> str:
    """The gateway's latest order: load or unload, and a word that tells it from earlier ones."""
    try:
        return (runtime_folder() / "orders" / str(number)).read_text()
    except FileNotFoundError:
        return ""


class SavedProof:
    """A good proof counts for as long as the service has the same inputs, also after a reboot."""

    def __init__(self) -> None:
        self.file = Path.home() / ".local/state/strixup" / SERVICE / "proof.json"
        self.inputs = os.readlink(runtime_folder().with_name(f"strixup-{SERVICE}.inputs"))

    def read(self) -> dict[str, Any] | None:
        with suppress(OSError, ValueError):
            saved: dict[str, dict[str, Any]] = json.loads(self.file.read_text())
            return saved.get(self.inputs)
        return None

    def write(self, proof: dict[str, Any]) -> None:
        if self.read() is None:
            self.file.parent.mkdir(parents=True, exist_ok=True)
            self.file.write_text(json.dumps({self.inputs: proof}))


def gpu_memory_used() -> int:
    cards = Path(os.environ.get("STRIXUP_SYSFS", "/sys")).glob("class/drm/card?/device")
    return sum(int(file.read_text()) for card in cards for file in card.glob("mem_info_gtt_used"))


def await_gpu_memory(used_before: int) -> None:
    """The driver frees a process's memory after it has ended. Other models may grow meanwhile."""
    lowest, began = gpu_memory_used(), time.monotonic()
    fell = began
    while (
        lowest > used_before + SLACK_BYTES
        and time.monotonic() - fell < SECONDS_WITHOUT_A_FALL
        and time.monotonic() - began < SECONDS_TO_FREE
    ):
        time.sleep(0.1)
        if (used := gpu_memory_used()) < lowest:
            lowest, fell = used, time.monotonic()
