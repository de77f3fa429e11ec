"""A hub on loopback that can refuse, throttle and cut its answers."""

import hashlib
import random
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CONTENT = bytes(range(256)) * 40
MIB = 1 << 20
LARGE = random.Random(1).randbytes(16 * MIB - 5)


class Pace:
    """Lets no more than `rate` bytes a second through."""

    def __init__(self, rate):
        self.rate, self.due, self.lock = rate, 0, threading.Lock()

    def wait(self, size):
        with self.lock:
            self.due = due = max(self.due + size / self.rate, time.monotonic() - 0.05)
        time.sleep(max(0, due - time.monotonic()))


class Answer(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        with hub.lock:
            refusal = hub.refusals.pop(0) if hub.refusals else None
        if refusal:
            self.begin(refusal[0], {"Content-Length": 0, **refusal[1]})
            return
        size = hub.size or len(hub.content)
        first, last = self.headers["Range"][6:].split("-") if hub.knows_ranges else (0, size - 1)
        start, end = int(first), min(int(last) + 1, size)
        hub.requests.append((start, self.headers["Authorization"]))
        hub.ranges.append((start, end))
        headers = {"Content-Range": f"bytes {start}-{end - 1}/{size}"} if hub.knows_ranges else {}
        self.begin(206 if headers else 200, {"Content-Length": end - start, **headers})
        body, connection = hub.content[start:end][: hub.cut_after], Pace(hub.line.rate / 4)
        with suppress(ConnectionError):
            for place in range(0, len(body), 1 << 16):
                chunk = body[place : place + (1 << 16)]
                connection.wait(len(chunk))
                hub.line.wait(len(chunk))
                self.wfile.write(chunk)
                hub.sent.append((time.monotonic(), len(chunk)))
        hub.open.wait()

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()


class Hub(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Answer)
        self.url = f"http://127.0.0.1:{self.server_port}/file"
        self.content, self.size, self.knows_ranges, self.cut_after = CONTENT, None, True, None
        # A refusal of None lets a request through.
        self.refusals, self.requests, self.ranges, self.sent = [], [], [], []
        self.line, self.lock = Pace(float("inf")), threading.Lock()
        # While this is clear, a connection that is cut stays silent.
        self.open = threading.Event()
        self.open.set()

    def large(self, name="w.bin"):
        self.content = LARGE
        return name, len(LARGE), hashlib.sha256(LARGE).hexdigest(), self.url

    def served(self):
        return sum(size for _, size in self.sent)
