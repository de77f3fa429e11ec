"""measure.py and ask.py, as installed.py runs them, against a server that can misbehave."""

import importlib
import json
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import ThreadingUnixStreamServer

import pytest

RESOURCES = Path(__file__).parents[2] / "main/resources/dev/strixup/serving"
RELEASED = Path(__file__).parents[5] / "engine/compatibility/93d5bf6"
DIALECT = {"text": "content", "uncached": {}}


class Answer(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(f"tokens {self.server.generated}")

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.headers["Authorization"] != self.server.authorization:
            self.send_error(401)
        elif self.path.startswith("/tokenize"):
            self.reply(json.dumps({"tokens": [hash(word) for word in body["content"].split()]}))
        elif "tools" in body:
            self.send_error(400, "No tools")
        else:
            self.stream(body)

    def stream(self, body):
        self.server.prompts.append(body["prompt"])
        self.server.bodies.append(body)
        count = min(body["max_tokens"], self.server.most)
        self.reply("")
        for _ in range(count):
            self.wfile.write(b'data: {"choices": [{"text": "a"}]}\n\n')
            time.sleep(0.001)
        with self.server.lock:
            self.server.generated += count
        usage = {"prompt_tokens": len(body["prompt"]), "completion_tokens": count}
        last = {"choices": [], "usage": usage, "timings": {"draft_n": 4}}
        if not self.server.dies:
            self.wfile.write(f"data: {json.dumps(last)}\n\n".encode())

    def reply(self, text):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def todays_server(folder):
    (folder / "strixup/sockets").mkdir(parents=True)
    server = ThreadingUnixStreamServer(f"{folder}/strixup/sockets/any.sock", Answer)
    server.authorization = None
    shutil.copy(RESOURCES / "service/endpoint.py", folder)
    return server, {"socket": "any.sock", "stages": {"server": ["serve"]}}


def released_server(folder):
    """That of strixup 0.1.0 has a port and a key."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Answer)
    server.authorization = "Bearer sesame"
    (folder / "key").mkdir()
    (folder / "key/key").write_text("sesame\n")
    shutil.copy(RELEASED / "supervisor/endpoint.py", folder)
    config = RELEASED / "nodes/node1/home/ops/.local/share/strixup/llama/service.json"
    return server, json.loads(config.read_text()) | {"keyed": True, "apiPort": server.server_port}


@pytest.fixture(params=[todays_server, released_server])
def server(request):
    """The path of a test's own folder may be too long for a socket."""
    with tempfile.TemporaryDirectory() as folder:
        server, config = request.param(Path(folder))
        vars(server).update(prompts=[], bodies=[], generated=0, most=99, dies=False)
        server.lock, server.folder = threading.Lock(), folder
        Path(folder, "service.json").write_text(json.dumps(config))
        with server:
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            yield server
            server.shutdown()


def run(server, program, request, *arguments):
    sources = [(RESOURCES / name).read_text() for name in ("service/installed.py", program)]
    return subprocess.run(
        [sys.executable, "-Bc", *sources, *arguments],
        cwd=server.folder,
        env={"XDG_RUNTIME_DIR": server.folder},
        input=json.dumps(request),
        capture_output=True,
        text=True,
    )


def measure(server):
    request = {"dialect": DIALECT, "prompt": 300, "output": 5, "concurrency": 3, "alone": True}
    return run(server, "bench/measure.py", request | {"paths": ["/metrics"]}, "measure")


def ask(server, verb, dialect=DIALECT, **request):
    return json.loads(run(server, "bench/measure.py", request | {"dialect": dialect}, verb).stdout)


def test_a_set_is_given_out_once_for_each_start_of_each_server(server):
    claims = ["a 1 0", "a 1 2", "a 1 0", "a 1 0", "b 1 0", "a 2 0"]
    given = [
        ask(server, "claim", name=name, start=start, number=int(number))["number"]
        for name, start, number in map(str.split, claims)
    ]
    assert given == [0, 2, 1, 3, 0, 0]


def test_a_turn_may_end_early_and_gets_no_help_from_the_cache(server):
    server.most = 3
    dialect = {"uncached": {"cache_prompt": False}, "salt": "cache_salt"}
    bodies = [{"prompt": "Hello", "max_tokens": 9}] * 2
    found = ask(server, "turn", dialect, path="/v1/completions", bodies=bodies, paths=[])
    for stream in found["streams"]:
        assert (stream["output_tokens"], stream["timings"]) == (3, {"draft_n": 4})
        assert stream["sent"] < stream["first"] < stream["last"]
    assert [body["cache_prompt"] for body in server.bodies] == [False, False]
    assert len({body["cache_salt"] for body in server.bodies}) == 2


def test_a_refused_turn_is_reported_so_that_another_form_can_be_tried(server):
    found = ask(server, "turn", path="/v1/chat/completions", bodies=[{"tools": []}], paths=[])
    assert "400" in found["refusal"]


def test_pages_are_asked_for_with_and_without_a_body(server):
    requests = {"/metrics": None, "/tokenize": {"content": ""}}
    found = json.loads(run(server, "live/ask.py", requests, "0", "60").stdout)
    assert found["answers"] == {"/metrics": "tokens 0", "/tokenize": '{"tokens": []}'}


def test_every_prompt_has_the_length_asked_for_and_a_start_of_its_own(server):
    measure(server)
    measure(server)
    assert [len(prompt) for prompt in server.prompts] == [300] * 6
    assert len({prompt[0] for prompt in server.prompts}) == 6


def test_the_counters_are_read_before_and_after(server):
    found = json.loads(measure(server).stdout)
    pages = [found[when]["answers"]["/metrics"] for when in ("before", "after")]
    assert pages == ["tokens 0", "tokens 15"]


def test_an_answer_that_is_too_short_gives_no_figure(server):
    server.most = 3
    done = measure(server)
    assert (done.returncode, done.stdout) == (1, "")
    assert "the server counts 300 and 3" in done.stderr


def test_a_stream_that_ends_early_means_that_the_server_is_away(server):
    server.dies = True
    assert measure(server).returncode == 3


def test_the_rates_are_of_all_streams_together(monkeypatch):
    for folder in ("service", "bench"):
        monkeypatch.syspath_prepend(RESOURCES / folder)
    script = importlib.import_module("measure")
    streams = [script.Stream(100, 11, 0, 1, 5), script.Stream(100, 11, 0, 2, 6)]
    assert script.figures(streams) == {
        "promptTokensPerSecond": 100,
        "tokensPerSecond": 4,
        "firstTokenMillis": 1500,
    }
