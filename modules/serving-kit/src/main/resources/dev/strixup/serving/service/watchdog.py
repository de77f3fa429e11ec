"""Notes when the server last did real work. /health answers even in a deadlock."""

import threading
import time
from typing import Any

from endpoint import MARK, NO_ANSWER, Endpoint, Erred, Refused
from engine import Engine
from proof import Task

# A server that has loaded, and fails this many probes before it passes one, will never pass.
MOST_ERRORS = 10
SECONDS_FOR_PROOF = 90


class Watchdog(threading.Thread):
    """A busy server shows work in its counters, and may keep a probe queued for long.

    An idle one is given a little work.
    """

    def __init__(self, engine: Engine, endpoint: Endpoint, task: Task, hang_seconds: float) -> None:
        super().__init__(daemon=True)
        self.engine, self.endpoint, self.task = engine, endpoint, task
        self.hang_seconds = hang_seconds
        self.loaded = False
        self.counters: list[str] = []
        self.last_work = 0.0
        self.errors = 0
        self.last_error = ""
        self.proof: dict[str, Any] = {}
        self.any_answer = False
        self.ended = threading.Event()

    def doubt(self) -> str:
        """Why clients must not be given this server, once it has answered; empty if they may."""
        if "chatFailure" in self.proof:
            return "The server completes a prompt, but fails a chat"
        sound = self.proof["makesSense"] or self.any_answer
        return "" if sound else "The model's answers make no sense"

    def fault(self) -> str:
        """Why the server will not serve as it was started; empty while it still may."""
        return self.last_error if self.errors >= MOST_ERRORS else ""

    def allow(self, hang_seconds: float) -> None:
        """A new limit counts from now: the last probe may be longer ago than a lower one."""
        if hang_seconds != self.hang_seconds:
            self.hang_seconds, self.last_work = hang_seconds, time.monotonic()

    def pause(self) -> bool:
        """Waits for the next probe's turn, however the limit changes. False if the round ends."""
        since = time.monotonic()
        while (left := since + self.interval() - time.monotonic()) > 0:
            if self.ended.wait(min(left, 1)):
                return False
        return True

    def interval(self) -> float:
        return self.hang_seconds / 10 if self.last_work else 0.1

    def run(self) -> None:
        while self.pause():
            try:
                self.check(self.hang_seconds / 2)
                self.last_work, self.errors, self.last_error = time.monotonic(), 0, ""
            except Refused as refusal:
                self.errors, self.last_error = MOST_ERRORS, str(refusal)
            except Erred as error:
                self.errors, self.last_error = self.errors + 1, str(error)
                self.ended.wait(0.4)
            except NO_ANSWER:
                continue

    def check(self, timeout: float) -> None:
        before, self.counters = self.counters, self.work_done(timeout)
        self.loaded = bool(self.engine.signs_of_work)
        if not self.last_work or self.doubt():
            self.probe({}, timeout)
            self.proof = self.task.prove(max(timeout, SECONDS_FOR_PROOF))
        elif self.counters == before:
            self.probe_if_harmless(timeout)

    def probe_if_harmless(self, timeout: float) -> None:
        """An idle server whose users would pay for a probe is taken to work."""
        options = self.engine.probe_options(self.endpoint, timeout)
        if options is not None:
            self.probe(options, timeout)

    def sees_work(self) -> bool:
        """A single look. A probe that has to queue is withdrawn, and the counters decide."""
        deadline = time.monotonic() + self.hang_seconds
        try:
            self.counters = self.work_done(self.hang_seconds)
            while (left := deadline - time.monotonic()) > 0 and self.errors < MOST_ERRORS:
                try:
                    self.probe_if_harmless(min(left, self.hang_seconds / 20))
                    return True
                except NO_ANSWER as error:
                    self.errors += isinstance(error, Erred)
                time.sleep(1)
                if self.work_done(max(1, deadline - time.monotonic())) != self.counters:
                    return True
        except Refused:
            return True  # That is an answer too, which the proof judges.
        except NO_ANSWER:
            pass
        return False

    def work_done(self, timeout: float) -> list[str]:
        """The counters' lines. They are only compared, so their values are not read."""
        if not self.engine.signs_of_work:
            return []
        try:
            with self.endpoint.request(f"/metrics{MARK}", None, timeout) as response:
                lines = response.read().decode().splitlines()
        except Refused:
            return []
        return [line for line in lines if line.startswith(self.engine.signs_of_work)]

    def probe(self, options: dict[str, object], timeout: float) -> None:
        """The probe's own work, even that of one which fails, is no sign of other work."""
        try:
            self.task.probe(options, timeout)
        except Erred:
            self.counters = self.work_done(timeout)
            raise
        self.counters = self.work_done(timeout)
