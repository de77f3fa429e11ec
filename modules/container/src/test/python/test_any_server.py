"""The supervisor's requests against a strict server, and how it tells busy from hung."""

import importlib.util
import json
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingUnixStreamServer
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import pytest

MODULES = Path(__file__).parents[4]
OWN = MODULES / "container/src/main/resources/dev/strixup/container"
SOURCES = (
    OWN,
    MODULES / "serving-kit/src/main/resources/dev/strixup/serving/service",
    MODULES / "containers/src/main/resources/dev/strixup/containers",
)


class Strict(BaseHTTPRequestHandler):
    """Knows one route, one name and the standard fields, and may list its model."""

    def do_GET(self):
        known = self.path == "/v1/models" and self.server.lists
        self.answer(200 if known else 404, {"data": [{"id": self.server.name}]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.chats += 1
        if self.path != "/v1/chat/completions" or body.get("model") != self.server.name:
            self.answer(404, f"no model {body.get('model')}")
        elif set(body) - {"model", "messages", "max_tokens", "temperature"}:
            self.answer(400, "unknown field")
        else:
            self.answer(self.server.status, {"choices": [{"message": {"content": "Paris."}}]})

    def answer(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def site(monkeypatch):
    for folder in SOURCES:
        monkeypatch.syspath_prepend(folder)
    # Each engine has a module called supervisor, so this one is not kept under that name.
    spec = importlib.util.spec_from_file_location("any_server", OWN / "supervisor.py")
    program = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(program)
    with TemporaryDirectory() as runtime:
        monkeypatch.setenv("XDG_RUNTIME_DIR", runtime)
        engine = program.AnyServer()
        config = {"socket": "container.sock", "servedName": "own", "task": "chat"}
        endpoint, task = sys.modules["verbs"].client(engine, config)
        endpoint.socket().parent.mkdir(parents=True)
        # As on a node, the listener does not show under the socket's path.
        hidden = endpoint.socket().with_name("listener")
        endpoint.socket().symlink_to(hidden)
        with ThreadingUnixStreamServer(str(hidden), Strict) as server:
            server.name, server.lists, server.status, server.chats = "own", True, 200, 0
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            watchdog = sys.modules["watchdog"].Watchdog(engine, endpoint, task, 10)
            yield SimpleNamespace(program=program, server=server, watchdog=watchdog)
            server.shutdown()


def serving(site, monkeypatch, clients=False, computes=False, gpu=False):
    site.watchdog.check(5)
    site.watchdog.last_work, site.server.chats = 1, 0
    monkeypatch.setattr(site.program, "has_clients", lambda _: clients)
    monkeypatch.setattr(site.program, "computes", lambda: computes)
    monkeypatch.setattr(site.program, "gpu_is_busy", lambda: gpu)


@pytest.mark.parametrize(("name", "lists"), [("own", False), ("org/theirs", True)])
def test_the_proof_finds_a_name_that_the_server_takes(site, name, lists):
    site.server.name, site.server.lists = name, lists
    site.watchdog.check(5)
    assert site.watchdog.proof["acceptedName"] == name
    assert site.watchdog.proof["makesSense"]


def test_a_server_that_takes_no_known_name_is_quoted(site):
    site.server.name, site.server.lists = "secret", False
    with pytest.raises(sys.modules["endpoint"].Refused, match="no model own"):
        site.watchdog.check(5)


@pytest.mark.parametrize(
    ("signs", "probes"),
    [
        ({}, 0),
        ({"clients": True, "computes": True}, 0),
        ({"clients": True, "gpu": True}, 0),
        ({"clients": True}, 1),
        ({"computes": True}, 1),
    ],
)
def test_only_a_server_that_may_hang_is_probed(site, monkeypatch, signs, probes):
    serving(site, monkeypatch, **signs)
    site.watchdog.check(5)
    assert site.server.chats == probes


def test_a_stuck_server_does_not_pass_for_idle_once_its_clients_have_left(site, monkeypatch):
    serving(site, monkeypatch, clients=True)
    site.server.status = 503
    for _ in range(2):
        with pytest.raises(sys.modules["endpoint"].NO_ANSWER):
            site.watchdog.check(5)
        monkeypatch.setattr(site.program, "has_clients", lambda _: False)


def test_an_idle_server_must_still_answer(site, monkeypatch):
    serving(site, monkeypatch)
    site.watchdog.endpoint.socket().unlink()
    with socket.socket(socket.AF_UNIX) as frozen:
        frozen.bind(str(site.watchdog.endpoint.socket()))
        frozen.listen()
        with pytest.raises(TimeoutError):
            site.watchdog.check(0.1)


def test_no_query_reaches_the_journal_or_a_failures_evidence(site, capsys):
    lines = {
        'INFO: "POST /v1/chat?key=s&q=a/b?c HTTP/1.1" 200': 'INFO: "POST /v1/chat HTTP/1.1" 200',
        '[GIN] 200 | GET "/?q=secret"': '[GIN] 200 | GET "/',
        '{"uri":"/v1/x?q=\\"secret\\""}': '{"uri":"/v1/x',
        "Is /dev/kfd there? No.": "Is /dev/kfd there? No.",
    }
    config = {"stages": {"server": ["printf", r"%s\n", *lines]}, "knownErrors": []}
    stage = sys.modules["stage"].Stage("server", site.program.AnyServer(), config)
    stage.reader.join()
    stage.process.communicate()
    assert capsys.readouterr().out.splitlines() == list(lines.values())
    assert stage.tail and set(stage.tail) <= set(lines.values())
