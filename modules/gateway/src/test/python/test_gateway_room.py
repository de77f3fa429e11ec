"""The gateway when its runtime folder is short of room."""

import pytest
from gateway_program import spool
from gateway_site import opened, refusal

from strixlab.gateway import soon

NO_ROOM = (429, "no_room")
MIB = 1 << 20
PAGE = "https://chat.example"
# A test cannot mount a small file system, so Python loads this at the scheduler's start.
SMALL_FOLDER = f"""
import shutil, types
shutil.disk_usage = lambda _: types.SimpleNamespace(total={8192 * MIB}, free={612 * MIB})
"""


@pytest.fixture
def site():
    with opened() as site:
        yield site


def test_large_bodies_are_refused_before_they_are_sent_while_room_is_short(site, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(SMALL_FOLDER)
    site.gateway.environment["PYTHONPATH"] = str(tmp_path)
    site.gateway.kill_scheduler()
    site.gateway.start_scheduler()
    site.gateway.set_policy(origins=[PAGE])

    uploading = site.send(Content_Length=str(99 * MIB), Expect="100-continue")
    assert b" 100 " in uploading.sock.recv(100)
    answer = site.ask(Content_Length=str(2 * MIB), Origin=PAGE)
    assert answer.getheader("Access-Control-Allow-Origin") == PAGE
    assert refusal(answer) == refusal(site.ask(Transfer_Encoding="chunked")) == NO_ROOM
    assert site.ask(body=b"small").status == 200

    uploading.close()
    soon(lambda: any(it["status"] != "200" for it in site.state()["requests"]), "it has not ended")
    assert site.ask(body=bytes(2 * MIB)).status == 200


def test_room_that_was_promised_to_a_lost_upload_comes_back(monkeypatch, tmp_path):
    usage = spool.shutil.disk_usage(tmp_path)._replace(total=400 * MIB, free=200 * MIB)
    monkeypatch.setattr(spool.shutil, "disk_usage", lambda _: usage)
    room, length = spool.Spool(tmp_path), str(60 * MIB)
    times = [0, spool.UPLOAD_SECONDS - 1, spool.UPLOAD_SECONDS]
    assert [room.accepts(str(now), length, now) for now in times] == [True, False, True]


def test_a_failed_write_is_logged_once_and_repeated_later(site):
    holds = site.gateway.runtime / "strixup-scheduler/holds.json"
    site.state()
    holds.with_suffix(".new").symlink_to("/dev/full")
    assert site.state("hold/run/1")["held"]
    assert site.state()["held"]
    assert site.ask().status == 200
    assert site.gateway.log.read_text().count("No space left on device") == 1

    holds.with_suffix(".new").unlink()
    soon(lambda: "run" in holds.read_text(), "the hold is not saved")
