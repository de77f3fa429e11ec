"""Three clients that stream without a pause and never retry. Each answer is a line of JSON.

They end when the file `stop` appears. Their arguments are the length of an answer, in tokens,
and the model's name.
"""

import json
import sys
import threading
import time
from http.client import HTTPConnection
from pathlib import Path

BODY = {
    "model": sys.argv[2],
    "prompt": "The months are January, February, March, April,",
    "max_tokens": int(sys.argv[1]),
    "ignore_eos": True,
    "temperature": 0,
    "stream": True,
    "stream_options": {"include_usage": True},
}
PRINTING = threading.Lock()


def ask():
    connection = HTTPConnection("127.0.0.1", 8000)
    connection.request(
        "POST", "/v1/completions", json.dumps(BODY), {"Content-Type": "application/json"}
    )
    response = connection.getresponse()
    text = response.read().decode()
    connection.close()
    if response.status != 200 or not text.endswith("data: [DONE]\n\n"):
        return {"error": f"{response.status} {text[-300:]}"}
    chunks = [json.loads(line[6:]) for line in text.splitlines() if line.startswith("data: {")]
    return {
        "text": "".join(choice["text"] for chunk in chunks for choice in chunk["choices"]),
        "tokens": chunks[-1]["usage"]["completion_tokens"],
    }


def stream():
    while not Path("stop").exists():
        began = time.monotonic()
        try:
            outcome = ask()
        except Exception as error:
            outcome = {"error": repr(error)}
            time.sleep(1)
        with PRINTING:
            print(json.dumps(outcome | {"seconds": time.monotonic() - began}), flush=True)


for _ in range(3):
    threading.Thread(target=stream).start()
