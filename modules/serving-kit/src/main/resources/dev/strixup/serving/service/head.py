"""The head's supervisor. It runs rounds: all ranks start together, and end together."""

import json
import select
import socket
import time
from contextlib import suppress
from pathlib import Path

from endpoint import Endpoint
from engine import SERVER, Config, Engine, Problem
from link import SILENCE_SECONDS, Link, Lost, Message
from listing import Listing
from loading import SavedProof, Unloaded, order
from member import SHORT_TICK, TICK, Member, say
from proof import Task
from watchdog import Watchdog

FIRST_PAUSE, LONGEST_PAUSE = 5, 300
SECONDS_FOR_LAST_WORDS = 2
SECONDS_TO_GATHER = 180
LIVE_SETTINGS = Path(__file__).with_name("watch.json")


class Failed(Exception):
    def __init__(self, node: str, problem: Problem, reset: bool = False) -> None:
        super().__init__(f"{node}: {problem['problem']}")
        self.problem, self.reset = {**problem, "node": node}, reset


def pause_after(failures: int) -> int:
    return min(LONGEST_PAUSE, FIRST_PAUSE << max(0, failures - 1))


class Head(Member):
    def __init__(self, engine: Engine, config: Config, endpoint: Endpoint, task: Task) -> None:
        super().__init__(engine, config)
        self.endpoint, self.task = endpoint, task
        self.workers: dict[int, Link] = {}
        self.failures = 0
        self.progress: tuple[list[object], float] = ([], 0.0)
        self.listing = Listing(config, endpoint)
        self.first_round = True
        self.has_memory = False
        self.saved_proof = SavedProof() if config["onDemand"] else None
        self.state["onDemand"] = config["onDemand"]
        self.state["proof"] = self.saved_proof.read() if self.saved_proof else None
        self.last_settings: Config = json.loads(LIVE_SETTINGS.read_text())

    def settings(self) -> Config:
        """Read each time, so that a new value needs no restart."""
        with suppress(OSError, ValueError):
            self.last_settings = json.loads(LIVE_SETTINGS.read_text())
        return self.last_settings

    def hang_seconds(self) -> int:
        return int(self.settings()["hangSeconds"])

    def show(self, phase: str, detail: str, **more: object) -> None:
        """Clients wait for the first round. After that, a server that is away has failed."""
        self.first_round &= phase != "backing-off" and self.state.get("phase") != "serving"
        if phase == self.state.get("phase") == "waiting":
            self.first_round &= time.monotonic() - self.state["since"] < SECONDS_TO_GATHER
        if phase == "serving":
            state = "failed" if more["doubt"] else "open"
        elif phase.startswith("unload"):
            state, self.first_round = "unloaded", True
        else:
            state = "starting" if self.first_round else "failed"
        now = self.state | more
        last = now.get("failure")
        failure = f"{last['problem']} (on {last['node']})" if last else ""
        self.listing.show(
            state,
            failure=more.get("doubt") or failure,
            order=order(self.config["number"]),
            has_memory=self.has_memory,
            unproven=not (now["proof"] or self.failures),
        )
        super().show(phase, detail, **more)

    def run(self) -> None:
        while True:
            try:
                self.gather()
                self.await_order()
                self.check()
                self.await_workers()
                self.serve()
            except Unloaded:
                self.show("unloading", "")
                self.dismiss("the model is unloaded", reset=False)
            except Lost as loss:
                say(f"the round is over: {loss}")
                self.show("waiting", str(loss))
                self.dismiss(str(loss), reset=False)
            except Failed as failure:
                self.back_off(failure)

    def back_off(self, failure: Failed) -> None:
        self.failures += self.state["phase"] != "serving"
        pause = pause_after(self.failures)
        say("{node}: {problem}\n{evidence}\n{remedy}".format_map(failure.problem))
        detail = f"{failure}; next try after {pause} s"
        self.show("backing-off", detail, failures=self.failures, failure=failure.problem)
        self.dismiss(str(failure), failure.reset)
        until = time.monotonic() + pause
        while time.monotonic() < until:
            self.show("backing-off", detail)
            time.sleep(SHORT_TICK)

    def is_wanted(self) -> bool:
        return not self.config["onDemand"] or order(self.config["number"]).startswith("load")

    def await_order(self) -> None:
        """An on-demand server keeps its workers ready until the gateway asks for its model."""
        while not self.is_wanted():
            self.show("unloaded", "until a request asks for it")
            self.exchange("", with_head=False)
        self.has_memory = True

    def dismiss(self, reason: str, reset: bool) -> None:
        for link in self.workers.values():
            with suppress(Lost):
                link.send({"over": reason, "reset": reset})
        self.end_round(reset)
        # A worker closes its link when it has freed its memory. No reset overtakes that message.
        deadline = time.monotonic() + SILENCE_SECONDS
        for link in self.workers.values():
            with suppress(Lost):
                while time.monotonic() < deadline:
                    link.listen(SHORT_TICK)
            link.close()
        self.workers, self.has_memory = {}, False

    def gather(self) -> None:
        """Waits for every worker. One with other settings is about to be replaced, or is stale."""
        nodes, callers = self.config["nodes"], list[Link]()
        if len(nodes) == 1:
            return
        with self.listener() as listener:
            while missing := [nodes[i] for i in range(1, len(nodes)) if i not in self.workers]:
                self.show("waiting", f"for {', '.join(missing)}")
                if select.select([listener], [], [], TICK)[0]:
                    with suppress(OSError):
                        callers.append(Link(listener.accept()[0], "a caller"))
                self.workers = {}
                callers = [link for link in callers if self.admit(link)]
        for link in callers:
            if link not in self.workers.values():
                link.close()

    def admit(self, link: Link) -> bool:
        try:
            link.send({})
            rank = link.listen(SHORT_TICK).get("rank", 0)
        except Lost:
            link.close()
            return False
        if link.latest.get("cluster") == self.config["cluster"]:
            link.name = self.config["nodes"][rank]
            self.workers[rank] = link
        return True

    def listener(self) -> socket.socket:
        address = (self.config["head"], self.config["port"])
        while True:
            try:
                return socket.create_server(address)
            except OSError as error:
                self.show("waiting", f"for the address {address[0]}:{address[1]} ({error})")
                time.sleep(2 * TICK)

    def check(self) -> None:
        """Runs what must succeed before the model loads."""
        self.endpoint.socket().unlink(missing_ok=True)
        for stage in self.config.get("checks", []):
            self.show("checking", stage)
            while not all(report["done"] for report in self.tick(stage)):
                self.require_progress()
            self.show("checking", stage, **self.facts())

    def await_workers(self) -> None:
        self.show("checking", "starting the workers")
        since = time.monotonic()
        while late := [link.name for link in self.workers.values() if not link.latest.get("ready")]:
            self.tick(SERVER, with_head=False)
            if time.monotonic() - since > (limit := self.hang_seconds()):
                problem = {
                    "problem": f"The worker did not listen within {limit} s",
                    "evidence": "",
                    "remedy": "The cause is not known. `strixup logs` shows the whole log.",
                }
                raise Failed(late[0], problem)

    def serve(self) -> None:
        watchdog = Watchdog(self.engine, self.endpoint, self.task, self.hang_seconds())
        watchdog.start()
        try:
            self.load(watchdog)
            self.failures = 0
            if self.stage:
                self.stage.forget_errors()
            while self.seconds_without_work(watchdog) < watchdog.hang_seconds:
                watchdog.any_answer = self.settings()["anyAnswer"]
                doubt = watchdog.doubt()
                if self.saved_proof and not doubt:
                    self.saved_proof.write(watchdog.proof)
                facts = self.facts() | {"proof": watchdog.proof}
                self.show("serving", doubt, doubt=doubt, failures=0, **facts)
                self.tick(SERVER)
                watchdog.allow(self.hang_seconds())
            if watchdog.last_error:
                raise self.failing(watchdog.last_error)
            raise self.hung(f"The server did no work for {watchdog.hang_seconds} s")
        finally:
            watchdog.ended.set()

    def load(self, watchdog: Watchdog) -> None:
        """Returns once the server has answered its first requests, rightly or not."""
        self.show("loading", f"starting {self.engine.program}")
        while not watchdog.last_work:
            self.tick(SERVER)
            if watchdog.loaded:
                self.show("probing", "the model has loaded, and has not answered yet")
            elif self.stage and self.stage.tail:
                self.show("loading", self.stage.log.summary(self.stage.tail[-1]))
            if fault := watchdog.fault():
                raise self.failing(fault)
            self.require_progress(watchdog.counters)

    def seconds_without_work(self, watchdog: Watchdog) -> float:
        """The watchdog sees no counter while its own probe waits behind a long prompt's batch."""
        assert self.stage, "the head has a part in every stage"
        return time.monotonic() - max(watchdog.last_work, self.stage.log.last_work)

    def facts(self) -> dict[str, object]:
        """What the logs of this stage have shown."""
        assert self.stage, "the head has a part in every stage"
        over_rdma = [link.name for link in self.workers.values() if link.latest.get("rdma")]
        return self.stage.log.facts() | {"overRdma": over_rdma}

    def failing(self, answer: str) -> Failed:
        problem = {
            "problem": "The server has loaded, but does not answer as it must",
            "evidence": answer,
            "remedy": f"strixup takes this model's task to be {self.config['task']}. Check that"
            " the model and the flags suit that. `strixup logs` shows the whole log.",
        }
        return Failed(self.name, problem, reset=True)

    def tick(self, stage: str, with_head: bool = True) -> list[Message]:
        """Exchanges news with every node, and raises if any has failed."""
        if not self.is_wanted():
            raise Unloaded
        reports = self.exchange(stage, with_head)
        if any(report["failure"] for report in reports.values()):
            # One rank's end brings down the others, and the first to tell may not be the cause.
            deadline = time.monotonic() + SECONDS_FOR_LAST_WORDS
            while time.monotonic() < deadline:
                reports = self.exchange(stage, with_head)
            failed = {node: r["failure"] for node, r in reports.items() if r["failure"]}
            node = self.likeliest_cause(failed)
            raise Failed(node, failed[node], self.engine.needs_reset(stage, failed[node]))
        return list(reports.values())

    def likeliest_cause(self, problems: dict[str, Problem]) -> str:
        """A known phrase says most, and the head often only suffers from a worker's fault."""
        return max(problems, key=lambda name: ("pattern" in problems[name], name != self.name))

    def exchange(self, stage: str, with_head: bool) -> dict[str, Message]:
        reports = {self.name: self.work_on(stage)} if with_head else {}
        for link in self.workers.values():
            link.send({"stage": stage, "phase": self.state["phase"]})
        time.sleep(TICK if self.state["phase"] == "serving" else SHORT_TICK)
        for link in self.workers.values():
            report = link.listen()
            current = report.get("stage") == stage
            reports[link.name] = report if current else {"done": False, "failure": {}}
        return reports

    def require_progress(self, *own: object) -> None:
        signs = [*own, *(link.latest.get("activity", 0) for link in self.workers.values())]
        signs.append(self.measure_activity(self.state["phase"]))
        if signs != self.progress[0] or self.progress[1] < self.state["since"]:
            self.progress = (signs, time.monotonic())
        limit = 2 * self.hang_seconds()
        if time.monotonic() - self.progress[1] > limit:
            raise self.hung(
                f"The server has loaded, but answered no request in {limit} s"
                if self.state["phase"] == "probing"
                else f"The {self.due} hangs: no rank logged or loaded anything for {limit} s"
            )

    def hung(self, problem: str) -> Failed:
        assert self.stage, "the head has a part in every stage"
        remedy = (
            f"{self.stage.log.cause_of_hang(self.stage.tail[-1] if self.stage.tail else '')}"
            " `strixup logs --node NAME` shows each node's log, and `strixup doctor` tests the"
            f" link. If it is only slow, raise {self.config['section']}.hang-seconds."
        )
        told = {link.name: link.latest.get("complaint") for link in self.workers.values()}
        told[self.name] = self.stage.complaint()
        complaints = {node: complaint for node, complaint in told.items() if complaint}
        if not complaints:
            return Failed(self.name, self.stage.explain(problem, remedy), reset=True)
        node = self.likeliest_cause(complaints)
        cause = complaints[node]
        if "pattern" not in cause:
            cause |= {"problem": problem, "remedy": remedy}
        return Failed(node, cause, reset=True)
