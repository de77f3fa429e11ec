#!/usr/bin/env python3
"""A stand-in for the Hugging Face Hub, enough for the real `hf` client to download from.

It serves each folder ROOT/ORGANISATION/NAME as a model. Tests steer it with `PUT /_lab/rules`:

    {"refuse": true,             answer 503 to everything, and ask to be left alone for a day
     "outage": {"status": 429, "seconds": 20, "path": "/resolve/"},
                                 fail such requests for that long after the first of them
     "mirror": true,             list a model's files without sizes, and its tree in pages
     "stall_after": 1000000,     go silent once this offset of a weight file is sent
     "connection_rate": 3125000, send no more bytes a second than this on each connection
     "models": {"lab/variant": {
         "of": "distilbert/distilgpt2",   the folder that it serves
         "config": {"n_head": 9},         changes to its config.json
         "weight_bytes": 1000000000000,   the size to claim for each weight file
         "tokens": ["hf_accepted"]}}}     gate it: only these tokens have accepted the licence

`GET /_lab/served` gives the bytes sent so far of each file, as {"MODEL/FILE": bytes}, and as
"refused" the number of requests that an outage has failed.
"""

import argparse
import functools
import hashlib
import io
import json
import math
import re
import threading
import time
from collections import Counter
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import parse_qs, unquote, urlsplit

MODEL = r"(?P<model>\w[\w.-]*/\w[\w.-]*)"
API = re.compile(rf"/api/models/{MODEL}(/(?P<verb>revision|tree|auth-check)(/(?P<revision>.+))?)?")
RESOLVE = re.compile(rf"/{MODEL}/resolve/(?P<revision>[^/]+)/(?P<file>.+)")
CHUNK, PACED_CHUNK = 1 << 20, 1 << 17
MIRROR_PAGE = 2


class HubError(Exception):
    def __init__(self, status: int, code: str, message: str, **headers: str) -> None:
        super().__init__(message)
        self.status, self.code = status, code
        self.headers = {name.replace("_", "-"): value for name, value in headers.items()}


@dataclass(frozen=True)
class File:
    name: str
    size: int
    etag: str
    content: Path | bytes

    @property
    def is_weights(self) -> bool:
        return isinstance(self.content, Path)

    def open(self) -> BinaryIO:
        return (
            self.content.open("rb") if isinstance(self.content, Path) else io.BytesIO(self.content)
        )

    def tree_entry(self) -> dict[str, object]:
        entry = {"type": "file", "path": self.name, "size": self.size, "oid": self.etag[:40]}
        if self.is_weights:
            entry["lfs"] = {"oid": self.etag, "size": self.size, "pointerSize": 134}
        return entry

    def sibling(self) -> dict[str, object]:
        entry = {"rfilename": self.name, "size": self.size, "blobId": self.etag[:40]}
        if self.is_weights:
            entry["lfs"] = {"sha256": self.etag, "size": self.size, "pointerSize": 134}
        return entry


@functools.cache
def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def describe(folder: Path, path: Path, variant: dict[str, Any]) -> File:
    name = str(path.relative_to(folder))
    if path.suffix in (".safetensors", ".gguf"):
        return File(name, variant.get("weight_bytes", path.stat().st_size), sha256(path), path)
    content = path.read_bytes()
    if path.name == "config.json" and "config" in variant:
        content = json.dumps(json.loads(content) | variant["config"]).encode()
    git_id = hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()
    return File(name, len(content), git_id, content)


class Hub(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, address: tuple[str, int], root: Path, state: Path) -> None:
        super().__init__(address, Request)
        self.root, self.state = root, state
        self.rules: dict[str, Any] = {}
        self.served: Counter[str] = Counter()
        self.lock = threading.Lock()

    def count(self, name: str, size: int) -> None:
        with self.lock:
            self.served[name] += size
            (self.state / "served.json").write_text(json.dumps(self.served))


class Request(BaseHTTPRequestHandler):
    server: Hub

    def do_PUT(self) -> None:
        if self.path != "/_lab/rules":
            self.send_error(404)
            return
        self.server.rules = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_json(self.server.rules)

    def do_GET(self) -> None:
        try:
            self.route(unquote(urlsplit(self.path).path))
        except HubError as error:
            headers = {"X-Error-Code": error.code, "X-Error-Message": str(error)}
            self.send_json({"error": str(error)}, error.status, headers | error.headers)
        except ConnectionError:
            self.log_message("the client left")

    def do_HEAD(self) -> None:
        self.do_GET()

    def route(self, path: str) -> None:
        if path == "/_lab/served":
            with self.server.lock:
                self.send_json(self.server.served)
            return
        if self.server.rules.get("refuse"):
            raise HubError(503, "Unavailable", "Service unavailable", Retry_After="86400")
        self.check_outage(path)
        match = API.fullmatch(path) or RESOLVE.fullmatch(path)
        if not match:
            raise HubError(404, "NotFound", "No such route")
        model, verb = match["model"], match.groupdict().get("verb", "resolve")
        variant = self.server.rules.get("models", {}).get(model, {})
        folder = self.server.root / variant.get("of", model)
        if not folder.is_dir():
            # Like the real hub, which does not tell strangers whether a private model exists.
            raise HubError(404 if self.token() else 401, "RepoNotFound", "Repository not found")
        paths = [path for path in sorted(folder.rglob("*")) if path.is_file()]
        files = {file.name: file for file in (describe(folder, path, variant) for path in paths)}
        commit = hashlib.sha1(" ".join(f.etag for f in files.values()).encode()).hexdigest()
        if match["revision"] not in (None, "main", commit):
            raise HubError(404, "RevisionNotFound", "Invalid rev id")
        if verb in ("resolve", "auth-check") and "tokens" in variant:
            self.check_gate(model, variant["tokens"])
        if verb == "resolve":
            if match["file"] not in files:
                raise HubError(404, "EntryNotFound", "Entry not found")
            self.send_file(model, commit, files[match["file"]])
        elif verb == "tree":
            self.send_tree([file.tree_entry() for file in files.values()])
        else:
            gated = "manual" if "tokens" in variant else False
            siblings = [file.sibling() for file in files.values()]
            if self.server.rules.get("mirror"):
                siblings = [{"rfilename": name} for name in files]
            self.send_json({"id": model, "sha": commit, "gated": gated, "siblings": siblings})

    def check_outage(self, path: str) -> None:
        outage = self.server.rules.get("outage")
        if not outage or outage.get("path", "") not in path:
            return
        left = outage.setdefault("end", time.monotonic() + outage["seconds"]) - time.monotonic()
        if left > 0:
            self.server.count("refused", 1)
            limit = f'"resolvers";r=0;t={math.ceil(left)}'
            headers = {"RateLimit": limit} if outage["status"] == 429 else {}
            raise HubError(outage["status"], "Unavailable", "Try again later", **headers)

    def token(self) -> str:
        return self.headers.get("Authorization", "").removeprefix("Bearer ")

    def check_gate(self, model: str, accepted: list[str]) -> None:
        restricted = f"Access to model {model} is restricted"
        if not self.token():
            raise HubError(401, "GatedRepo", f"{restricted}. Please log in.")
        if self.token() not in accepted:
            raise HubError(
                403, "GatedRepo", f"{restricted} and you are not in the authorized list."
            )

    def send_head(self, status: int, length: int, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in {"Content-Length": str(length), **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def send_json(
        self, value: object, status: int = 200, headers: dict[str, str] | None = None
    ) -> None:
        body = json.dumps(value).encode()
        self.send_head(status, len(body), {"Content-Type": "application/json", **(headers or {})})
        if self.command != "HEAD":
            self.wfile.write(body)

    def send_tree(self, entries: list[dict[str, object]]) -> None:
        address = urlsplit(self.path)
        start = int(parse_qs(address.query).get("cursor", ["0"])[0])
        end = start + (MIRROR_PAGE if self.server.rules.get("mirror") else len(entries))
        following = f"http://{self.headers['Host']}{address.path}?recursive=true&cursor={end}"
        headers = {"Link": f'<{following}>; rel="next"'} if end < len(entries) else {}
        self.send_json(entries[start:end], headers=headers)

    def send_file(self, model: str, commit: str, file: File) -> None:
        headers = {"X-Repo-Commit": commit, "ETag": f'"{file.etag}"'}
        wanted = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        start = int(wanted[1]) if wanted else 0
        end = min(int(wanted[2]) + 1, file.size) if wanted and wanted[2] else file.size
        if wanted:
            headers["Content-Range"] = f"bytes {start}-{end - 1}/{file.size}"
        self.send_head(206 if wanted else 200, end - start, headers)
        if self.command == "HEAD":
            return
        rate = self.server.rules.get("connection_rate")
        with file.open() as stream:
            stream.seek(start)
            due = time.monotonic()
            while chunk := stream.read(min(PACED_CHUNK if rate else CHUNK, end - stream.tell())):
                if rate:
                    # A connection that the line has held up earns no credit.
                    due = max(due + len(chunk) / rate, time.monotonic())
                    time.sleep(max(0, due - time.monotonic()))
                if file.is_weights and self.stalls_at(stream.tell()):
                    return
                self.wfile.write(chunk)
                self.server.count(f"{model}/{file.name}", len(chunk))

    def stalls_at(self, offset: int) -> bool:
        """Stays silent while the rule holds; the caller then cuts the connection."""
        stalled = False
        while offset > self.server.rules.get("stall_after", offset):
            stalled = True
            time.sleep(0.2)
        return stalled


def main() -> None:
    parser = argparse.ArgumentParser(description="A stand-in for the Hugging Face Hub")
    parser.add_argument("--root", type=Path, required=True)
    parser.add_argument("--state", type=Path, required=True)
    parser.add_argument("--listen", required=True, metavar="HOST:PORT")
    options = parser.parse_args()
    host, port = options.listen.rsplit(":", 1)
    options.state.mkdir(parents=True, exist_ok=True)
    Hub((host, int(port)), options.root, options.state).serve_forever()


if __name__ == "__main__":
    main()
