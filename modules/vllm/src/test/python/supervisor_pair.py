"""Real supervisors on loopback, with small programs in place of the containers."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

HERE = Path(__file__).parent
SOURCE = HERE.parents[1] / "main/resources/dev/strixup/vllm/server"
PARTS = HERE.parents[3] / "serving-kit/src/main/resources/dev/strixup/serving/service"
SHARED = HERE.parents[4] / "modules/containers/src/main/resources/dev/strixup/containers"
IDLE = ["sleep", "600"]
PARIS = {"is": " Paris."}


def prints(text, code=0):
    return [sys.executable, "-c", f"print({text!r}); exit({code})"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


class Pair:
    def __init__(self, folder):
        self.folder, self.processes = folder, {}
        self.port = free_port()
        self.socket = folder / "0/strixup/sockets/vllm.sock"
        self.server = [sys.executable, f"{HERE}/scripted_server.py", f"{self.socket}", f"{folder}"]
        self.answer(PARIS)

    def answer(self, texts, chat=None):
        message = {"choices": [{"message": chat or {"content": "Hello"}}]}
        self.write("texts", json.dumps(texts))
        self.write("chat", f"200 {json.dumps(message)}")

    def write(self, name, text):
        """In one step, since the programs that read it may be running."""
        (self.folder / "draft").write_text(text)
        (self.folder / "draft").replace(self.folder / name)

    def start(self, rank, server=None, all_reduce=None, hang_seconds=60, **changes):
        home = self.folder / str(rank)
        service = home / "vllm"
        for source in (SOURCE, PARTS):
            shutil.copytree(source, service, dirs_exist_ok=True)
        for name in ("signatures.json", "known_errors.py"):
            shutil.copy(SHARED / name, service)
        config = {
            "model": "m",
            "task": "chat",
            "servedName": "local",
            "nodes": ["head", "worker"],
            "rank": rank,
            "cluster": "same",
            "head": "127.0.0.1",
            "port": self.port,
            "socket": "vllm.sock",
            "number": 0,
            "onDemand": False,
            "rdma": True,
            "stages": {
                "all-reduce": all_reduce or prints('via NET/IB/0\nall-reduce: {"ranks": 2}'),
                "server": server or (IDLE if rank else self.server),
            },
            "remove": ["true"],
            "section": "vllm",
            "checks": ["all-reduce"],
            "rankContainers": ["ours"],
            "reset": ["touch", f"{home}/ray-restarted"],
        }
        (service / "service.json").write_text(json.dumps(config | changes))
        if rank == 0:
            self.allow(hang_seconds)
        self.processes[rank] = subprocess.Popen(
            [sys.executable, service / "supervisor.py", "run"],
            env=os.environ | {"XDG_RUNTIME_DIR": str(home), "HOME": str(home)},
            start_new_session=True,
        )

    def allow(self, hang_seconds, any_answer=False):
        settings = {"hangSeconds": hang_seconds, "anyAnswer": any_answer}
        self.write("0/vllm/watch.json", json.dumps(settings))

    def stop(self, rank):
        process = self.processes.pop(rank)
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def verb(self, *words):
        command = [sys.executable, self.folder / "0/vllm/supervisor.py", *words]
        variables = {"XDG_RUNTIME_DIR": f"{self.folder}/0", "HOME": f"{self.folder}/0"}
        return subprocess.run(command, env=variables, stdout=subprocess.PIPE, check=False)

    def proof(self):
        return json.loads(self.verb("complete").stdout)

    def listing(self):
        file = self.folder / "0/strixup/servers/vllm.json"
        return json.loads(file.read_text()) if file.exists() else {}

    def is_listed(self, state):
        return eventually(lambda: (found := self.listing()).get("state") == state and found)

    def state(self):
        file = self.folder / "0/strixup/vllm.json"
        return json.loads(file.read_text()) if file.exists() else {}

    def reaches(self, phase):
        return eventually(lambda: (state := self.state()).get("phase") == phase and state)


@contextmanager
def opened():
    """The path of a test's own folder may be too long for a socket."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        pair = Pair(Path(folder))
        yield pair
        for rank in list(pair.processes):
            pair.stop(rank)
