"""The set-up of the tests that run the real nginx and scheduler, and their client."""

import json
import re
from contextlib import contextmanager
from http.client import HTTPConnection
from itertools import groupby

from strixlab import gateway
from strixlab.mockengine import TOKEN, Engine

KEY = "anns-secret-key"
CHAT = "/v1/chat/completions"
TOKENS = 5
LABEL = r'([a-z_]+)="(?:[^"\\\n]|\\.)*"'
SAMPLE = re.compile(r'(([a-z_:]+)(?:\{(?:[a-z_]+="(?:[^"\\\n]|\\.)*",?)+\})?) (\d+)')
STREAM = json.dumps({"model": gateway.MODEL, "max_tokens": TOKENS}).encode()


class Site:
    def __init__(self, running):
        self.gateway, self.engine = running, Engine(running.engine_socket)

    def connect(self):
        connection = HTTPConnection("127.0.0.1", self.gateway.port, timeout=10)
        self.gateway.cleanup.callback(connection.close)
        return connection

    def send(self, line=f"POST {CHAT}", body=None, *, key=KEY, over=None, **headers):
        """Sends a request, and returns the connection on which its answer will come."""
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        connection = over or self.connect()
        connection.request(
            *line.split(), body, ({"Authorization": f"Bearer {key}"} if key else {}) | named
        )
        return connection

    def ask(self, *request, **options):
        return self.send(*request, **options).getresponse()

    def waiter(self, line=f"POST {CHAT}", body=STREAM):
        """Sends a request, and returns once it is in the queue."""
        before = self.state()["requests_waiting"]
        connection = self.send(line, body)
        self.expect(requests_waiting=before + 1)
        return connection

    def paused_stream(self, **options):
        """An answer of which the first token has been read, and the engine holds back the rest."""
        self.engine.flowing.clear()
        answer = self.ask(body=STREAM, **options)
        assert TOKEN in answer.readline()
        return answer

    def state(self, order="state/run"):
        """The scheduler's, with the numbers of requests summed over the models."""
        state = self.gateway.order(order)
        counts = ("requests_running", "requests_waiting")
        return state | {name: sum(it[name] for it in state["models"].values()) for name in counts}

    def expect(self, **state):
        gateway.soon(lambda: state.items() <= self.state().items(), f"the state is not {state}")

    def paths(self):
        """What the engine has been asked for."""
        return [request.path for request in self.engine.received]


@contextmanager
def opened():
    with gateway.running({"ann": KEY}) as running:
        site = Site(running)
        try:
            yield site
        finally:
            site.engine.crash()
        assert "Traceback" not in running.log.read_text()


def samples(site):
    """/metrics must be in Prometheus' text format, with each metric's lines together."""
    answer = site.ask("GET /metrics")
    assert answer.status == 200
    *lines, end = answer.read().decode().split("\n")
    assert end == ""
    found, comments, families = {}, [], []
    for line in lines:
        if comment := re.match(r"# (HELP|TYPE) (\S+)", line):
            assert comment[0] not in comments
            assert not any(re.match(rf"{comment[2]}\b", series) for series in found)
            comments.append(comment[0])
            families.append(comment[2])
        else:
            series, name, value = SAMPLE.fullmatch(line).groups()
            labels = re.findall(LABEL, series)
            assert len(set(labels)) == len(labels)
            assert series not in found
            found[series] = int(value)
            families.append(re.sub("_(bucket|sum|count)$", "", name))
    assert len(list(groupby(families))) == len(set(families))
    return {series.removeprefix("strixup_gateway_"): value for series, value in found.items()}


def tokens(answer):
    """How many are left to read in a stream that must end properly."""
    text = answer.read()
    assert text.endswith(b"data: [DONE]\n\n")
    return text.count(TOKEN)


def refusal(answer):
    """The status and the code of an error, which must be in OpenAI's format."""
    assert answer.reason
    assert answer.getheader("Content-Type") == "application/json"
    error = json.load(answer)["error"]
    assert error.keys() == {"message", "type", "param", "code"}
    assert answer.getheader("Retry-After") == ("5" if answer.status in (429, 503) else None)
    return answer.status, error["code"]
