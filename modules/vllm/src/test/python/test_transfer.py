"""transfer.sh with real curl, against a server on loopback."""

import hashlib
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "main/resources/dev/strixup/vllm/transfer.sh"
CONTENT = bytes(range(256)) * 40
SHA256 = hashlib.sha256(CONTENT).hexdigest()


class Answer(BaseHTTPRequestHandler):
    def do_GET(self):
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        self.server.requests.append((start, self.headers["Authorization"]))
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(CONTENT) - start))
        self.send_header("Content-Range", f"bytes {start}-{len(CONTENT) - 1}/{len(CONTENT)}")
        self.end_headers()
        self.wfile.write(CONTENT[start : start + self.server.cut_after])


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Answer) as server:
        server.requests, server.cut_after = [], len(CONTENT)
        server.url = f"http://127.0.0.1:{server.server_port}/file"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def transfer(folder, *files, token=""):
    words = [str(word) for file in files for word in file]
    return subprocess.run(
        ["bash", SCRIPT, "model", "commit", "", *words],
        cwd=folder,
        env={"PATH": os.defpath, "STRIXUP_TRANSFER_ATTEMPTS": "1"},
        input=token,
        capture_output=True,
        text=True,
    )


def test_a_cut_download_resumes_where_it_stopped(hub, tmp_path):
    hub.cut_after = 4000
    done = transfer(tmp_path, ("a b/w.bin", len(CONTENT), SHA256, hub.url), token="hf_t")
    assert done.returncode == 0
    assert hub.requests == [(start, "Bearer hf_t") for start in (0, 4000, 8000)]
    link = tmp_path / "model/snapshots/commit/a b/w.bin"
    assert os.readlink(link) == f"../../../blobs/{SHA256}"
    assert link.read_bytes() == CONTENT
    assert not (tmp_path / "model/partial").exists()


def test_a_file_with_another_checksum_never_enters_the_snapshot(hub, tmp_path):
    git_id = hashlib.sha1(b"blob %d\0%b" % (len(CONTENT), CONTENT)).hexdigest()
    digests = {"bad.bin": "0" * 64, "bad.json": "0" * 40, "good.json": git_id}
    done = transfer(tmp_path, *((name, len(CONTENT), d, hub.url) for name, d in digests.items()))
    assert done.returncode == 1
    assert "bad.bin does not match" in done.stdout
    assert os.listdir(tmp_path / "model/snapshots/commit") == ["good.json"]


def test_a_blob_of_another_revision_is_linked_and_not_fetched(hub, tmp_path):
    (tmp_path / "model/blobs").mkdir(parents=True)
    (tmp_path / "model/blobs" / SHA256).write_bytes(CONTENT)
    assert transfer(tmp_path, ("w.bin", len(CONTENT), SHA256, hub.url)).returncode == 0
    assert (tmp_path / "model/snapshots/commit/w.bin").read_bytes() == CONTENT
    assert hub.requests == []


def test_a_folders_files_enter_the_cache_without_a_copy(tmp_path):
    names = [f"{number}.bin" for number in range(9)]
    for name in names:
        (tmp_path / name).write_bytes(CONTENT)
    done = transfer(tmp_path, *((name, len(CONTENT), "-", tmp_path / name) for name in names))
    assert done.returncode == 0
    assert all((tmp_path / "model/snapshots/commit" / n).samefile(tmp_path / n) for n in names)
