"""Downloads one file over several connections: download.py SIZE DIGEST URL PARTIAL

Standard input may hold a token. Each connection writes its range straight into PARTIAL, and the
whole file goes to standard output in order as it arrives, for the caller to check.
"""

import glob
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from itertools import pairwise
from pathlib import Path
from typing import IO
from urllib.parse import urlsplit

MIB = 1 << 20
CONNECTIONS = 8
# Each request counts against the hub's rate limit, but the checksum waits for the earliest piece.
SMALLEST_PIECE, LARGEST_PIECE = 2 * MIB, 256 * MIB
# In seconds: how long to wait for a hub that is busy or out of reach, and the longest own pause.
PATIENCE, LONGEST_PAUSE = 1800, 60
SAVE_EVERY = 1
GAVE_UP = 3
# curl's exit codes for a network that may recover, and the same for HTTP's statuses.
PASSING_ERRORS = {5, 6, 7, 16, 18, 28, 35, 52, 55, 56, 92}
PASSING_STATUS = re.compile(r"408|429|50[0234]|5[2-9]\d")
# curl keeps the token from the storage hosts that the hub redirects to.
CURL = [
    *("curl", "--disable", "--fail", "--silent", "--show-error", "--location", "--globoff"),
    *("--no-buffer", "--header", "@-"),
    *("--connect-timeout", "30", "--speed-limit", "1", "--speed-time", "30"),
    *("--write-out", "%{stderr}%{http_code} %{http_connect} %{url_effective}"),
]


class Partial:
    """A file with holes. An empty file PATH.arrived-START-END notes each range that is on disk."""

    def __init__(self, path: str, size: int, checked: bool) -> None:
        self.path, self.size = path, size
        self.changed = threading.Condition()
        # In order and apart. The first starts at 0, and may be empty.
        self.ranges = [(0, 0)]
        self.notes = set(glob.glob(glob.escape(path) + ".arrived-*-*"))
        length = os.path.getsize(path) if os.path.exists(path) else 0
        for note in self.notes:
            start, end = map(int, note.split("-")[-2:])
            self.add(start, min(end, length, size))
        # A file without notes was written from its start. Only a checksum can vouch for it.
        if checked and not self.notes:
            self.add(0, min(length, size))
        self.file = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
        os.ftruncate(self.file, min(length, size))
        self.save()
        # Notes that outlived their file must not come back after a power cut.
        self.sync_folder()

    def add(self, start: int, end: int) -> None:
        with self.changed:
            merged = [(0, 0)]
            for first, last in sorted([*self.ranges, (start, end)]):
                if first <= merged[-1][1]:
                    merged[-1] = (merged[-1][0], max(last, merged[-1][1]))
                elif first < last:
                    merged.append((first, last))
            self.ranges = merged
            self.changed.notify()

    def write(self, data: bytes, start: int) -> None:
        written = 0
        while written < len(data):
            written += os.pwrite(self.file, data[written:], start + written)
        self.add(start, start + written)

    def holes(self) -> list[tuple[int, int]]:
        neighbours = pairwise([*self.ranges, (self.size, self.size)])
        return [(start, end) for (_, start), (end, _) in neighbours if start < end]

    def missing(self) -> int:
        return sum(end - start for start, end in self.holes())

    def pieces(self) -> Iterator[tuple[int, int]]:
        """Splits the holes into ever smaller ranges, so that all connections finish together."""
        left = self.missing()
        for start, end in self.holes():
            while start < end:
                share = max(SMALLEST_PIECE, left // (2 * CONNECTIONS))
                size = min(share, LARGEST_PIECE, end - start)
                yield start, start + size
                start, left = start + size, left - size

    def save(self) -> None:
        """The bytes reach the disk before their notes, and new notes before the old ones go."""
        notes = {f"{self.path}.arrived-{start}-{end}" for start, end in self.ranges}
        if notes == self.notes:
            return
        os.fdatasync(self.file)
        for note in notes - self.notes:
            Path(note).touch()
        self.sync_folder()
        for note in self.notes - notes:
            os.unlink(note)
        self.notes = notes

    def sync_folder(self) -> None:
        folder = os.open(os.path.dirname(self.path), os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)

    def copy_in_order(self, output: int) -> None:
        sent = 0
        while sent < self.size:
            with self.changed:
                while self.ranges[0][1] <= sent:
                    self.changed.wait()
                ready = self.ranges[0][1]
            sent += os.write(output, os.pread(self.file, min(MIB, ready - sent), sent))


@dataclass(frozen=True)
class Failure:
    """A request that brought nothing. The hub may have asked for a pause, in seconds."""

    text: str
    may_pass: bool = False
    pause: int = 0


class Round:
    """Asks for a file's holes, until they are filled or a request has brought nothing.

    One request goes first, so a hub that refuses is asked once, and a server that ignores ranges
    sends the file once.
    """

    def __init__(self, url: str, token: str, partial: Partial) -> None:
        self.url, self.token, self.partial = url, token, partial
        self.answered = threading.Event()
        self.stopped = False
        self.failures: list[Failure] = []
        self.pieces = deque(partial.pieces())

    def run(self) -> list[Failure]:
        with ThreadPoolExecutor(CONNECTIONS) as pool:
            running = {pool.submit(self.work, number == 0) for number in range(CONNECTIONS)}
            try:
                while running:
                    ended, running = wait(running, SAVE_EVERY, FIRST_EXCEPTION)
                    self.partial.save()
                    for connection in ended:
                        connection.result()
            finally:
                self.stopped = True
        return self.failures

    def work(self, first: bool) -> None:
        if not first:
            self.answered.wait()
        try:
            while not self.stopped:
                try:
                    start, end = self.pieces.popleft()
                except IndexError:
                    return
                reached = self.request(start, end)
                if reached < end:
                    self.pieces.appendleft((reached, end))
        finally:
            self.answered.set()

    def request(self, start: int, end: int) -> int:
        """Returns the place up to which the range has arrived."""
        with tempfile.NamedTemporaryFile() as dump:
            command = [*CURL, "--dump-header", dump.name, "--range", f"{start}-{end - 1}"]
            pipe = subprocess.PIPE
            with subprocess.Popen(
                [*command, "--url", self.url], bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe
            ) as curl:
                assert curl.stdin and curl.stdout and curl.stderr
                if self.token:
                    curl.stdin.write(f"Authorization: Bearer {self.token}".encode())
                curl.stdin.close()
                reached = self.receive(curl.stdout, dump.name, start, end)
                curl.stdout.close()
                report = curl.stderr.read().decode(errors="replace")
            if reached is None or reached <= start:
                self.stopped = True
                wrong = reached is None or curl.returncode == 0
                self.failures.append(
                    Failure(f"What {host_of(self.url)} sends does not match its size or checksum")
                    if wrong
                    else diagnose(self.url, curl.returncode, report, last_headers(dump.name))
                )
        return max(start, reached or 0)

    def receive(self, body: IO[bytes], dump: str, start: int, end: int) -> int | None:
        """Writes an answer from `start` on, and returns its end, or None if it is another file."""
        data, size = body.read(MIB), self.partial.size
        if not data:
            return start
        headers = last_headers(dump)
        ranged = re.fullmatch(r"bytes (\d+)-(\d+)/(.+)", header(headers, "content-range"))
        whole = (0, size - 1, header(headers, "content-length"))
        place, last, total = (int(ranged[1]), int(ranged[2]), ranged[3]) if ranged else whole
        if place > start or (total.isdigit() and int(total) != size):
            return None
        # This answer covers the pieces that follow too.
        if last >= end:
            self.stopped = True
        self.answered.set()
        while data and place < size:
            if wanted := data[max(0, start - place) : size - place]:
                self.partial.write(wanted, max(start, place))
            place += len(data)
            data = body.read(MIB)
        return place


def host_of(url: str) -> str:
    """The addresses of storage hosts are signed, so only the host's name reaches the log."""
    return urlsplit(url).netloc.rpartition("@")[2]


def last_headers(dump: str) -> str:
    """Those of a proxy and of redirects come before."""
    return "HTTP/" + re.split(r"(?m)^HTTP/", Path(dump).read_text("latin-1"))[-1]


def header(headers: str, name: str) -> str:
    found = re.search(rf"(?im)^{name}:(.*)", headers)
    return found[1].strip() if found else ""


def asked_pause(headers: str, status: str) -> int:
    value, seconds = header(headers, "retry-after"), 0
    if re.fullmatch(r"[0-9]{1,9}", value):
        seconds = int(value)
    elif date := parsedate_tz(value):
        seconds = mktime_tz(date) - int(time.time())
    reset = re.search(r"\bt=([0-9]{1,9})", header(headers, "ratelimit"))
    return max(seconds, int(reset[1]) if reset and status == "429" else 0)


def diagnose(url: str, code: int, report: str, headers: str) -> Failure:
    said, _, summary = report.rpartition("\n")
    if said:
        log(said)
    if code < 0 or summary.count(" ") < 2:
        return Failure(f"curl ended with code {code}")
    status, tunnel, last = summary.split(" ", 2)
    host = host_of(last) + ("" if host_of(last) == host_of(url) else " (redirected)")
    text = f"{host} answered HTTP {status}" if code == 22 else f"{host} did not answer"
    if tunnel.startswith("4"):
        return Failure(f"{text}: the proxy refuses it")
    passing = PASSING_STATUS.fullmatch(status) if code == 22 else code in PASSING_ERRORS
    if passing:
        return Failure(text, may_pass=True, pause=asked_pause(headers, status))
    return Failure(text if code == 22 else f"curl ended with code {code}")


def log(line: str) -> None:
    # One write for each line, since other downloads share the log.
    os.write(2, f"{line}\n".encode())


def download(url: str, token: str, partial: Partial) -> int:
    waited = 0
    while before := partial.missing():
        failures = Round(url, token, partial).run()
        outages = [failure for failure in failures if failure.may_pass]
        if partial.missing() < before:
            waited = 0
        elif not outages:
            log(failures[0].text if failures else f"{host_of(url)} sent nothing new")
            return 1
        if outages:
            outage = max(outages, key=lambda failure: failure.pause)
            pause = max(outage.pause, min(waited + 1, LONGEST_PAUSE))
            if waited + pause > PATIENCE:
                tried = f"It has been tried for {waited} s, and the next try would be in {pause} s"
                log(f"{outage.text}. {tried}")
                return GAVE_UP
            log(f"{outage.text}. Trying again in {pause} s")
            time.sleep(pause)
            waited += pause
    return 0


def main(size: str, digest: str, url: str, path: str) -> int:
    try:
        partial = Partial(path, int(size), checked=digest != "-")
        reader = threading.Thread(target=partial.copy_in_order, args=(1,), daemon=True)
        reader.start()
        status = download(url, sys.stdin.read(), partial)
    except OSError as error:
        log(f"{path}: {error}")
        return 1
    if status == 0:
        reader.join()
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
