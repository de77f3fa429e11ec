"""Answers like vLLM, for tests of the supervisor alone: scripted_server.py SOCKET FOLDER

While FOLDER/stuck exists no completion ends, and while FOLDER/busy exists its counter runs.
FOLDER/chat holds the status and the body with which a chat is answered, a line for each try.
While FOLDER/erring exists every request fails, is logged, and moves the counter.
FOLDER/texts holds the completion for each prompt, by the prompt's last word.
FOLDER/scores holds the body with which an embedding or a reranking is answered.
"""

import json
import sys
import time
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingUnixStreamServer

SOCKET, FOLDER = map(Path, sys.argv[1:])
ERRORS = []


class Answer(BaseHTTPRequestHandler):
    def do_GET(self):
        with (FOLDER / "polls").open("a") as polls:
            polls.write(".")
        tokens = time.monotonic() if (FOLDER / "busy").exists() else len(ERRORS)
        self.reply(f"vllm:generation_tokens_total {tokens}\n")

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        print("a request", flush=True)
        if (FOLDER / "erring").exists():
            ERRORS.append(self.path)
            self.reply("no logits", 500)
            return
        if self.path.startswith(("/v1/embeddings", "/v1/rerank")):
            self.reply((FOLDER / "scores").read_text())
            return
        if "/chat/" in self.path:
            first, _, later = (FOLDER / "chat").read_text().partition("\n")
            (FOLDER / "chat").write_text(later or first)
            status, body = first.split(" ", 1)
            self.reply(body, int(status))
            return
        while (FOLDER / "stuck").exists():
            time.sleep(0.1)
        text = json.loads((FOLDER / "texts").read_text()).get(request["prompt"].split()[-1], "word")
        chunk = {"model": "m", "choices": [{"text": text}], "usage": {"completion_tokens": 1}}
        self.reply(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n")

    def reply(self, text, status=200):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass


SOCKET.parent.mkdir(parents=True, exist_ok=True)
ThreadingUnixStreamServer(str(SOCKET), Answer).serve_forever()
