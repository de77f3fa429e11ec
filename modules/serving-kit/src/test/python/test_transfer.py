"""transfer.sh and download.py with real curl against a server on loopback, and with real rsync."""

import hashlib
import os
import shutil
import signal
import subprocess
import threading
import time
from email.utils import formatdate
from pathlib import Path

import pytest
from unreliable_hub import CONTENT, LARGE, MIB, Hub, Pace

SCRIPT = Path(__file__).parents[2] / "main/resources/dev/strixup/serving/transfer.sh"
SHA256 = hashlib.sha256(CONTENT).hexdigest()
# Pauses are noted and pass at once. A test can make the disk fail.
WATCHED = """
import glob, os, time
time.sleep = lambda seconds: print(seconds, file=open("pauses", "a"))
def fdatasync(file):
    if os.path.exists("failing-disk") and os.fstat(file).st_size:
        raise OSError(5, "Input/output error")
    os.fsync(file)
os.fdatasync = fdatasync
exec(%r)
"""
# Like sshd, it has the user's shell read its start-up file and then run the words as one line.
SSH = """#!/bin/bash
while [[ $1 == -* ]]; do shift 2; done
shift
cd head && exec bash --norc -c ". ./.bashrc; $*"
"""


@pytest.fixture
def hub():
    with Hub() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.open.set()
        server.shutdown()


def job(folder, *files, options=(), **variables):
    downloader = WATCHED % SCRIPT.with_name("download.py").read_text()
    words = [str(word) for file in files for word in file]
    return {
        "args": ["bash", SCRIPT, *options, "model", "commit", "", downloader, *words],
        "cwd": folder,
        "env": {
            "PATH": f"{folder}/bin:{os.defpath}",
            "HOME": str(folder),
            "STRIXUP_TRANSFER_ATTEMPTS": "1",
            **variables,
        },
    }


def transfer(folder, *files, token="", **settings):
    return subprocess.run(
        **job(folder, *files, **settings), input=token, capture_output=True, text=True, timeout=120
    )


@pytest.fixture
def pauses(tmp_path):
    (tmp_path / "pauses").touch()
    return lambda: [int(line) for line in (tmp_path / "pauses").read_text().split()]


def noted(folder):
    """The ranges that are said to be on the disk."""
    notes = folder.glob("model/partial/commit/*.arrived-*")
    return sorted(tuple(map(int, note.name.split("-")[-2:])) for note in notes)


def result(folder, name="w.bin"):
    return (folder / "model/snapshots/commit" / name).read_bytes()


def partial_of(folder, name):
    (folder / "model/partial/commit").mkdir(parents=True)
    return folder / "model/partial/commit" / name


def head_with(folder, start_up):
    """A source on another node, which holds CONTENT."""
    if not shutil.which("rsync"):
        pytest.skip("rsync is not installed")
    for name, text in {"bin/ssh": SSH, "head/.bashrc": start_up, ".bashrc": start_up}.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    (folder / "bin/ssh").chmod(0o755)
    (folder / "head/a b.bin").write_bytes(CONTENT)
    return f"head:{folder}/head/a b.bin"


def test_a_cut_download_resumes_where_it_stopped(hub, tmp_path):
    hub.cut_after = 4000
    done = transfer(tmp_path, ("a b/w.bin", len(CONTENT), SHA256, hub.url), token="hf_t")
    assert done.returncode == 0
    assert hub.requests == [(start, "Bearer hf_t") for start in (0, 4000, 8000)]
    link = tmp_path / "model/snapshots/commit/a b/w.bin"
    assert os.readlink(link) == f"../../../blobs/{SHA256}"
    assert link.read_bytes() == CONTENT
    assert not (tmp_path / "model/partial").exists()


@pytest.mark.parametrize(
    ("status", "headers", "pause"),
    [
        (429, {"RateLimit": '"resolvers";r=0;t=287'}, 287),
        (429, {"retry-after": "090"}, 90),
        (503, {"Retry-After": "120"}, 120),
        (503, {"RateLimit": '"resolvers";r=2999;t=287'}, 1),
        (429, {"Retry-After": "$(exit)"}, 1),
    ],
)
def test_the_hub_says_how_long_to_wait(hub, tmp_path, pauses, status, headers, pause):
    hub.refusals = [(status, headers)]
    done = transfer(tmp_path, ("w.bin", len(CONTENT), SHA256, hub.url))
    assert done.returncode == 0
    assert pauses() == [pause]
    assert done.stderr.endswith(f"answered HTTP {status}. Trying again in {pause} s\n")


def test_retry_after_may_be_a_date(hub, tmp_path, pauses):
    hub.refusals = [(429, {"Retry-After": formatdate(time.time() + 600, usegmt=True)})]
    assert transfer(tmp_path, ("w.bin", len(CONTENT), SHA256, hub.url)).returncode == 0
    assert pauses() == [pytest.approx(600, abs=30)]


def test_an_outage_of_ten_minutes_is_waited_out(hub, tmp_path, pauses):
    hub.refusals = [(502, {})] * 16
    assert transfer(tmp_path, ("w.bin", len(CONTENT), SHA256, hub.url)).returncode == 0
    assert pauses() == [1, 2, 4, 8, 16, 32] + [60] * 10


def test_a_hub_that_stays_out_of_reach_is_given_up_after_half_an_hour(tmp_path, pauses):
    with Hub() as closed:
        url = closed.url
    done = transfer(tmp_path, ("w.bin", len(CONTENT), SHA256, url))
    assert done.returncode == 1
    assert 1700 < sum(pauses()) <= 1800


def test_a_storage_host_that_refuses_is_named_at_once_and_gets_no_token(hub, tmp_path, pauses):
    storage = f"localhost:{hub.server_port}"
    redirect = (302, {"Location": f"http://{storage}/file?signature=s"})
    hub.refusals = [redirect, (403, {})]
    done = transfer(tmp_path, ("w.bin", len(CONTENT), SHA256, hub.url), token="hf_t")
    assert done.returncode == 1
    assert f"{storage} (redirected) answered HTTP 403" in done.stderr
    assert "signature" not in done.stdout + done.stderr
    assert pauses() == []

    hub.refusals = [redirect]
    done = transfer(tmp_path, ("w.bin", len(CONTENT), SHA256, hub.url), token="hf_t")
    assert done.returncode == 0
    assert hub.requests == [(0, None)]


def test_a_damaged_blob_stays_until_its_replacement_is_verified(hub, tmp_path):
    file, blob = ("w.bin", len(CONTENT), SHA256, hub.url), tmp_path / "model/blobs" / SHA256
    transfer(tmp_path, file)
    blob.write_bytes(bytes(len(CONTENT)))
    hub.refusals = [(404, {})]
    assert transfer(tmp_path, file, options=["--replace"]).returncode == 1
    assert blob.exists()
    assert transfer(tmp_path, file, options=["--replace"]).returncode == 0
    assert blob.read_bytes() == CONTENT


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


@pytest.mark.parametrize("shards", [1, 5])
def test_connections_that_are_capped_at_a_quarter_of_the_line_fill_it(hub, tmp_path, shards):
    hub.line = Pace(8 * MIB * shards**0.5)
    # Without digests the shards do not share one blob.
    files = [(f"{number}.bin", hub.large()[1], "-", hub.url) for number in range(shards)]
    assert transfer(tmp_path, *files).returncode == 0
    assert hub.served() == shards * len(LARGE)
    assert hub.served() / (hub.sent[-1][0] - hub.sent[0][0]) > 0.85 * hub.line.rate
    assert all(result(tmp_path, file[0]) == LARGE for file in files)


def test_no_byte_is_fetched_twice_when_every_connection_is_cut(hub, tmp_path):
    hub.cut_after = 900_001
    assert transfer(tmp_path, hub.large()).returncode == 0
    assert (result(tmp_path), hub.served()) == (LARGE, len(LARGE))


def test_a_killed_job_resumes_from_its_notes_and_trusts_nothing_else(hub, tmp_path):
    hub.cut_after = MIB
    hub.open.clear()
    expected = [(start * MIB, (start + 1) * MIB) for start in range(0, 16, 2)]
    with subprocess.Popen(
        **job(tmp_path, hub.large()), stdin=subprocess.DEVNULL, start_new_session=True
    ) as process:
        deadline = time.monotonic() + 20
        while noted(tmp_path) != expected and time.monotonic() < deadline:
            time.sleep(0.05)
        os.killpg(process.pid, signal.SIGKILL)
    assert noted(tmp_path) == expected
    files = list(tmp_path.glob("model/partial/commit/*"))
    assert sum(file.stat().st_size for file in files) <= len(LARGE)

    # A power cut may leave anything in the bytes that have no note.
    with (tmp_path / "model/partial/commit/w.bin").open("r+b") as partial:
        for _, end in expected:
            os.pwrite(partial.fileno(), b"?" * MIB, end)
    hub.cut_after = None
    hub.open.set()
    assert transfer(tmp_path, hub.large()).returncode == 0
    assert (result(tmp_path), hub.served()) == (LARGE, len(LARGE))
    assert not (tmp_path / "model/partial").exists()


def test_bytes_that_the_disk_has_not_confirmed_get_no_note(hub, tmp_path):
    (tmp_path / "failing-disk").touch()
    done = transfer(tmp_path, hub.large())
    assert done.returncode == 1
    assert "Input/output error" in done.stderr
    assert noted(tmp_path) == [(0, 0)]


@pytest.mark.parametrize("checked", [True, False])
def test_a_partial_file_without_notes_is_resumed_if_it_can_be_checked(hub, tmp_path, checked):
    name, size, digest, url = hub.large()
    partial_of(tmp_path, name).write_bytes(LARGE[:5_000_000])
    assert transfer(tmp_path, (name, size, digest if checked else "-", url)).returncode == 0
    assert (result(tmp_path), hub.served()) == (LARGE, size - 5_000_000 * checked)


def test_a_damaged_partial_file_is_fetched_afresh(hub, tmp_path):
    partial_of(tmp_path, "w.bin").write_bytes(bytes(5_000_000))
    done = transfer(tmp_path, hub.large(), STRIXUP_TRANSFER_ATTEMPTS="2")
    assert "w.bin does not match" in done.stdout
    assert result(tmp_path) == LARGE


def test_notes_that_outlived_their_file_are_ignored(hub, tmp_path):
    partial_of(tmp_path, "w.bin.arrived-0-9000").touch()
    assert transfer(tmp_path, hub.large()).returncode == 0


def test_a_limit_in_the_middle_of_a_file_pauses_all_connections_once(hub, tmp_path, pauses):
    hub.refusals = [None, (429, {"Retry-After": "90"})]
    assert transfer(tmp_path, hub.large()).returncode == 0
    assert pauses() == [90]
    assert hub.served() == len(LARGE)


def test_a_hub_that_refuses_a_large_file_is_asked_once_for_each_pause(hub, tmp_path, pauses):
    hub.refusals = [(429, {"Retry-After": "90"})] * 3
    assert transfer(tmp_path, hub.large()).returncode == 0
    assert pauses() == [90] * 3


def test_a_server_that_refuses_further_connections_still_delivers(hub, tmp_path):
    hub.refusals = [None, (403, {}), (403, {})]
    assert transfer(tmp_path, hub.large()).returncode == 0


@pytest.mark.parametrize("there", [0, 5_000_000])
def test_a_server_that_ignores_ranges_sends_the_file_once(hub, tmp_path, there):
    hub.knows_ranges = False
    partial_of(tmp_path, "w.bin").write_bytes(LARGE[:there])
    assert transfer(tmp_path, hub.large()).returncode == 0
    assert (result(tmp_path), len(hub.requests)) == (LARGE, 1)


@pytest.mark.parametrize("knows_ranges", [True, False])
def test_an_answer_of_another_size_does_not_touch_what_has_arrived(hub, tmp_path, knows_ranges):
    file = hub.large()
    hub.content, hub.knows_ranges = CONTENT, knows_ranges
    partial = partial_of(tmp_path, "w.bin")
    partial.write_bytes(LARGE[:100])
    assert "does not match its size or checksum" in transfer(tmp_path, file).stderr
    assert partial.read_bytes() == LARGE[:100]


def test_a_huge_file_is_asked_for_in_pieces_that_the_hub_allows(hub, tmp_path):
    hub.size, hub.refusals = 60 * 10**9, [None] + [(404, {})] * 50
    transfer(tmp_path, ("w.bin", hub.size, "-", hub.url))
    [(start, end)] = hub.ranges
    assert 128 * MIB < end - start <= 256 * MIB


def test_an_empty_file_needs_no_request(hub, tmp_path):
    git_id = hashlib.sha1(b"blob 0\0").hexdigest()
    assert transfer(tmp_path, ("w.bin", 0, git_id, hub.url)).returncode == 0
    assert (result(tmp_path), hub.requests) == (b"", [])


def test_every_connection_goes_through_the_proxy_and_no_argument_holds_the_token(hub, tmp_path):
    (tmp_path / "bin").mkdir()
    for name in ("curl", "python3"):
        real = shutil.which(name, path=os.defpath)
        (tmp_path / "bin" / name).write_text(f'#!/bin/sh\necho "$*" >>words\nexec {real} "$@"\n')
        (tmp_path / "bin" / name).chmod(0o755)
    with Hub() as closed:
        file = (*hub.large()[:3], closed.url)
    assert transfer(tmp_path, file, token="hf_secret", http_proxy=hub.url).returncode == 0
    assert [token for _, token in hub.requests] == ["Bearer hf_secret"] * 8
    assert "hf_secret" not in (tmp_path / "words").read_text()


def test_a_copy_does_not_build_on_the_holes_of_a_download(tmp_path):
    source = head_with(tmp_path, ":")
    partial = partial_of(tmp_path, "w.bin")
    partial.write_bytes(bytes(len(CONTENT)))
    partial.with_name("w.bin.arrived-0-0").touch()
    assert transfer(tmp_path, ("w.bin", len(CONTENT), SHA256, source)).returncode == 0


@pytest.mark.parametrize(
    "start_up", [":", "printf hello", "seq 50000; seq 3 >&2; printf '\\0\\033[0m'; cd /"]
)
def test_a_copy_passes_over_what_start_up_files_print(tmp_path, start_up):
    source = head_with(tmp_path, start_up)
    partial_of(tmp_path, "w.bin").write_bytes(CONTENT[:4000])
    assert transfer(tmp_path, ("w.bin", len(CONTENT), SHA256, source)).returncode == 0
    assert (tmp_path / "model/snapshots/commit/w.bin").read_bytes() == CONTENT


def test_a_copy_without_a_digest_mends_a_damaged_beginning(tmp_path):
    source = head_with(tmp_path, "printf hello")
    partial_of(tmp_path, "w.bin").write_bytes(bytes(4000))
    assert transfer(tmp_path, ("w.bin", len(CONTENT), "-", source)).returncode == 0
    assert (tmp_path / "model/snapshots/commit/w.bin").read_bytes() == CONTENT
