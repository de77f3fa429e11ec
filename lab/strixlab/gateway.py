"""The real gateway on loopback, without a node. This plays systemd's and the supervisor's parts."""

import hashlib
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from strixlab import nginx
from strixlab.commands import CHECKOUT, LabError, Word, run

SOURCE = CHECKOUT / "modules/gateway/src/main/resources/dev/strixup/gateway"
MODEL, NODE = "mock", "head"
POLICY = {"origins": [], "allowNoKey": False, "drainSeconds": 600, "waitSeconds": 60, "queue": 256}
TLS = "ssl_certificate tls.pem; ssl_certificate_key tls.pem;"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def soon(condition: Callable[[], object], failure: str, seconds: float = 10) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise LabError(f"after {seconds:.0f} s, {failure}")
        time.sleep(0.01)


def _replace(file: Path, text: str) -> None:
    draft = file.with_suffix(".draft")
    draft.write_text(text)
    draft.replace(file)


class Gateway:
    def __init__(self, folder: Path, cleanup: ExitStack) -> None:
        self.folder, self.cleanup = folder, cleanup
        self.settings, self.runtime, self.log = folder / "settings", folder / "run", folder / "log"
        self.settings.mkdir()
        for name in ("strixup/servers", "strixup/sockets", "strixup-gateway", "strixup-scheduler"):
            (self.runtime / name).mkdir(parents=True)
        self.engine_socket = self.socket_of(0)
        self.tunnel_socket = self.runtime / "strixup-gateway/tunnel.sock"
        self.port = free_port()
        self.environment = {"PATH": os.environ["PATH"], "XDG_RUNTIME_DIR": str(self.runtime)}
        self.questions = self._bind("questions.sock", socket.SOCK_STREAM)
        self.questions.listen(socket.SOMAXCONN)
        self.endings = self._bind("endings.sock", socket.SOCK_DGRAM)

    def set_keys(self, keys: Mapping[str, str]) -> None:
        digests = {name: hashlib.sha256(key.encode()).hexdigest() for name, key in keys.items()}
        _replace(self.settings / "keys.json", json.dumps(digests))

    def set_policy(self, **changes: object) -> None:
        _replace(self.settings / "policy.json", json.dumps(POLICY | changes))

    def set_plan(self, servers: Mapping[int, Mapping[str, object]], **more: object) -> None:
        """Without servers, this is a cluster that has no `models`."""
        plan = {"servers": list(servers.items()), "room": {}, "heads": [], "sshConfig": ""}
        _replace(self.settings / "models.json", json.dumps(plan | more))

    def configure_nginx(self, pem: str = "") -> None:
        text = (SOURCE / "nginx.conf").read_text()
        for gap, filling in {
            "@user@": "user root;" if os.geteuid() == 0 else "",
            "@listen@": f"127.0.0.1:{self.port}{' ssl' if pem else ''}",
            "@tls@": TLS if pem else "",
        }.items():
            text = text.replace(gap, filling)
        _replace(self.settings / "nginx.conf", text)
        _replace(self.settings / "tls.pem", pem)

    def socket_of(self, number: int) -> Path:
        return self.runtime / f"strixup/sockets/mock-{number}.sock"

    def list_server(self, state: str, number: int = 0, **fields: object) -> None:
        """As a supervisor does. One that has stopped leaves the state `absent`."""
        file = self.runtime / f"strixup/servers/mock-{number}.json"
        if state == "absent":
            file.unlink()
            return
        usual = {"model": MODEL, "node": NODE, "socket": str(self.socket_of(number))}
        now = {"number": number, "state": state, "since": time.monotonic()}
        _replace(file, json.dumps(usual | now | fields))

    def order(self, order: str = "state") -> dict[str, Any]:
        """As strixup gives it. The answer is the scheduler's state."""
        script = SOURCE / "ask-scheduler.sh"
        return dict(
            json.loads(run("env", f"XDG_RUNTIME_DIR={self.runtime}", "bash", script, order))
        )

    def start_scheduler(self) -> None:
        # systemd passes the sockets as the descriptors 3 and 4.
        renumber = ["sh", "-c", 'exec "$@" 3<&0 4<&1 </dev/null >&2', "sh"]
        program: list[Word] = [sys.executable, "-B", SOURCE / "scheduler.py", self.settings]
        self.scheduler = self.start(
            *renumber, *program, stdin=self.questions.fileno(), stdout=self.endings.fileno()
        )

    def kill_scheduler(self) -> None:
        self.scheduler.kill()
        self.scheduler.wait()

    def start_nginx(self) -> None:
        places = ["-p", self.runtime / "strixup-gateway", "-c", self.settings / "nginx.conf"]
        self.nginx = self.start(nginx.program(), "-e", "stderr", *map(str, places))
        soon(lambda: self.nginx.poll() is not None or self.workers(), "nginx has not started")
        if self.nginx.returncode is not None:
            raise LabError(f"nginx has not started:\n{self.log.read_text()}")

    def reload_nginx(self) -> None:
        old = self.workers()
        self.nginx.send_signal(signal.SIGHUP)
        soon(lambda: self.workers() - old and not any(map(_accepts, old)), "nginx has not reloaded")

    def workers(self) -> set[int]:
        master = self.nginx.pid
        return set(map(int, Path(f"/proc/{master}/task/{master}/children").read_text().split()))

    def start(
        self, *command: Word, stdin: int = subprocess.DEVNULL, stdout: int | None = None
    ) -> subprocess.Popen[bytes]:
        """Starts a process that writes to the log, and that ends with the gateway."""
        with self.log.open("ab") as log:
            process = subprocess.Popen(
                list(map(str, command)),
                cwd=self.runtime,
                env=self.environment,
                stdin=stdin,
                stdout=stdout or log,
                stderr=log,
            )
        self.cleanup.callback(process.wait)
        self.cleanup.callback(process.terminate)
        return process

    def _bind(self, name: str, kind: socket.SocketKind) -> socket.socket:
        bound = self.cleanup.enter_context(socket.socket(socket.AF_UNIX, kind))
        bound.bind(str(self.runtime / "strixup-scheduler" / name))
        return bound


def _accepts(worker: int) -> bool:
    try:
        return b"shutting down" not in Path(f"/proc/{worker}/cmdline").read_bytes()
    except OSError:
        return False


@contextmanager
def running(keys: Mapping[str, str], under: str | None = None) -> Iterator[Gateway]:
    """A gateway whose server is listed as open. The caller serves on its `engine_socket`."""
    with (
        tempfile.TemporaryDirectory(prefix="gateway-", dir=under) as folder,
        ExitStack() as cleanup,
    ):
        gateway = Gateway(Path(folder), cleanup)
        gateway.set_keys(keys)
        gateway.set_policy()
        gateway.set_plan({})
        gateway.configure_nginx()
        gateway.list_server("open")
        gateway.start_scheduler()
        gateway.start_nginx()
        yield gateway
