"""What the supervisor of every node does: runs the stage that is due, and tells how it goes."""

import json
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from endpoint import runtime_folder
from engine import SERVER, Config, Engine
from link import Link, Lost, Message
from loading import await_gpu_memory, gpu_memory_used
from stage import Activity, Stage

TICK = 0.5
# Until the server has been started, every pause adds to the API's outage.
SHORT_TICK = 0.1


def state_file() -> Path:
    """Named after the service, as this file's folder is."""
    return runtime_folder() / f"{Path(__file__).parent.name}.json"


def free_shared_memory(config: Config) -> None:
    """A killed rank leaves its segments, which would hold memory until the next boot.

    container.sh gives each named container a folder of its own.
    """
    for container in config["rankContainers"]:
        for segment in (runtime_folder() / f"shm.{container}").glob("*"):
            with suppress(OSError):
                shutil.rmtree(segment) if segment.is_dir() else segment.unlink()


def listens(host: str, port: int) -> bool:
    try:
        socket.create_connection((host, port), timeout=2).close()
    except OSError:
        return False
    return True


def say(text: str) -> None:
    print(f"strixup: {text}", flush=True)


class Member:
    def __init__(self, engine: Engine, config: Config) -> None:
        self.engine, self.config = engine, config
        self.name: str = config["nodes"][config["rank"]]
        self.due = ""
        self.stage: Stage | None = None
        self.activity = Activity()
        self.measured = (0.0, 0)
        self.gpu_memory_before = 0
        self.state: dict[str, Any] = {"model": config["model"]}

    def show(self, phase: str, detail: str, **more: object) -> None:
        """Keeps the state that `strixup` reads, and logs each new phase."""
        if phase != self.state.get("phase"):
            self.state["since"] = time.monotonic()
            say(f"{phase}: {detail}".rstrip(": "))
        state = {**self.state, "phase": phase, "detail": detail, **more}
        if state != self.state:
            self.state = state
            draft = state_file().with_suffix(".new")
            draft.parent.mkdir(parents=True, exist_ok=True)
            draft.write_text(json.dumps(state))
            draft.replace(state_file())

    def work_on(self, due: str) -> Message:
        """Starts the stage if it is new, and reports. A node may have no part in a stage."""
        if due != self.due:
            if not self.due:
                self.engine.before_round()
                self.gpu_memory_before = gpu_memory_used()
            self.due = due
            has_part = due in self.config["stages"]
            self.stage = Stage(due, self.engine, self.config) if has_part else None
        if not self.stage:
            return {"stage": due, "done": True, "failure": {}}
        ended = self.stage.ended()
        return {
            "stage": due,
            "done": ended,
            "failure": self.stage.failure(ended),
            "complaint": self.stage.complaint(),
            "rdma": self.stage.log.over_rdma,
        }

    def measure_activity(self, phase: str) -> int:
        """Once the model has loaded, new lines are no progress: each failed probe logs some."""
        stage = None if phase == "probing" else self.stage
        if time.monotonic() - self.measured[0] >= TICK:
            self.measured = time.monotonic(), self.activity.measure(stage) + self.engine.progress()
        return self.measured[1]

    def end_round(self, reset: bool) -> None:
        if self.stage:
            self.stage.stop()
            await_gpu_memory(self.gpu_memory_before)
        self.due, self.stage = "", None
        # Ranks that another service has started live in its container, beyond the reach of ours.
        if reset and (command := self.config.get("reset")):
            say(f"ending the ranks that are left: {' '.join(command)}")
            subprocess.run(command)
        free_shared_memory(self.config)


class Worker(Member):
    """Does as the head says for as long as their link lasts, and then begins anew."""

    def run(self) -> None:
        head, address = self.config["nodes"][0], (self.config["head"], self.config["port"])
        self.show("waiting", f"for {head}")
        while True:
            try:
                link = Link(socket.create_connection(address, timeout=5), head)
            except OSError as error:
                self.show("waiting", f"for {head} ({error})")
                time.sleep(SHORT_TICK)
                continue
            try:
                self.follow(link)
            except Lost as loss:
                if self.due:
                    say(f"the round is over: {loss}")
            self.end_round(link.latest.get("reset", False))
            link.close()
            self.show("waiting", f"for {head}")
            time.sleep(SHORT_TICK)

    def follow(self, link: Link) -> None:
        identity = {key: self.config[key] for key in ("rank", "cluster")}
        ready = False
        while not (message := link.listen(2 * TICK)).get("over"):
            report = self.work_on(message.get("stage", ""))
            phase = message.get("phase", "waiting")
            if phase == "serving" and self.state["phase"] != phase and self.stage:
                self.stage.forget_errors()
            if phase not in ("serving", "unloaded"):
                report["activity"] = self.measure_activity(phase)
            self.show(phase, self.engine.role(self.config["rank"]))
            # A worker that the head has connected to may take no other connection.
            ready = ready or self.is_ready()
            link.send(identity | report | {"ready": ready})
        say(f"the round is over: {message['over']}")

    def is_ready(self) -> bool:
        """Whether the head may start its server."""
        address = self.config.get("listens")
        return self.due == SERVER and (not address or listens(*address))
