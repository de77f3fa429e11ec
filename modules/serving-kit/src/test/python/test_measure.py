"""measure.py against a server on loopback that can be told to misbehave."""

import importlib
import json
import shutil
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

RESOURCES = Path(__file__).parents[2] / "main/resources/dev/strixup/serving"
DIALECT = {"text": "content", "uncached": {}}


class Answer(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(f"tokens {self.server.generated}")

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.headers["Authorization"] != "Bearer sesame":
            self.send_error(401)
        elif self.path.startswith("/tokenize"):
            self.reply(json.dumps({"tokens": [hash(word) for word in body["content"].split()]}))
        else:
            self.stream(body)

    def stream(self, body):
        self.server.prompts.append(body["prompt"])
        count = min(body["max_tokens"], self.server.most)
        self.reply("")
        for _ in range(count):
            self.wfile.write(b'data: {"choices": [{"text": "a"}]}\n\n')
            time.sleep(0.001)
        with self.server.lock:
            self.server.generated += count
        usage = {"prompt_tokens": len(body["prompt"]), "completion_tokens": count}
        if not self.server.dies:
            self.wfile.write(f"data: {json.dumps({'choices': [], 'usage': usage})}\n\n".encode())

    def reply(self, text):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Answer) as server:
        vars(server).update(prompts=[], generated=0, most=99, dies=False)
        server.lock, server.folder = threading.Lock(), tmp_path
        config = {"keyed": True, "apiHost": "127.0.0.1", "apiPort": server.server_port}
        (tmp_path / "service.json").write_text(json.dumps(config))
        (tmp_path / "key").mkdir()
        (tmp_path / "key/key").write_text("sesame\n")
        shutil.copy(RESOURCES / "service/endpoint.py", tmp_path)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def measure(server):
    request = {"dialect": DIALECT, "prompt": 300, "output": 5, "concurrency": 3, "alone": True}
    return subprocess.run(
        [sys.executable, "-Bc", (RESOURCES / "bench/measure.py").read_text(), "measure"],
        cwd=server.folder,
        env={},
        input=json.dumps(request | {"paths": ["/metrics"]}),
        capture_output=True,
        text=True,
    )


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
