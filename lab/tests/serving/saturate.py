"""Keeps 64 long streams open on the head's API, until it is stopped."""

import json
import threading
from http.client import HTTPConnection

BODY = json.dumps({"prompt": "One", "max_tokens": 1900, "ignore_eos": True, "stream": True})


def stream() -> None:
    while True:
        connection = HTTPConnection("127.0.0.1", 8000)
        connection.request("POST", "/v1/completions", BODY, {"Content-Type": "application/json"})
        connection.getresponse().read()
        connection.close()


for _ in range(64):
    threading.Thread(target=stream).start()
