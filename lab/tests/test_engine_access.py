"""The engine is its owner's alone. These tests create two real users, and need no node."""

import os
import re
import secrets
import shutil
import tempfile
from pathlib import Path

import pytest

from engines import temporal_program
from harness import CHECKOUT, eventually, execute

RUN = "private-run"
LIST = "/api/v1/namespaces/default/workflows"


class User:
    """An ordinary user, whose home and state folder everybody may enter."""

    def __init__(self, programs):
        self.programs = programs
        self.name = f"strixup-test-{secrets.token_hex(4)}"
        self.home = programs / self.name
        execute(["useradd", "--home-dir", self.home, self.name], os.environ)
        execute(["install", "-d", "-o", self.name, self.home, self.home / "state"], os.environ)
        self.env = {
            "PATH": f"{programs}/bin:{Path(shutil.which('java')).parent}:/usr/sbin:/usr/bin:/bin",
            "HOME": str(self.home),
            "STRIXUP_HOME": str(self.home / "state"),
            "STRIXUP_TEMPORAL": str(programs / "bin/temporal"),
        }

    def __call__(self, *command, expect=0):
        become = ["setpriv", "--reuid", self.name, "--regid", self.name, "--clear-groups"]
        return execute([*become, "env", "-C", self.home, *command], self.env, expect, timeout=300)

    def workflow(self, address, *words, expect=0):
        options = ["--address", address, "--workflow-id", RUN, "--client-connect-timeout", "20s"]
        return self("temporal", "workflow", *words, *options, expect=expect)

    def fetch(self, url, *headers):
        """The status and the body. The status is 000 if the connection is closed."""
        options = [f"-H{header}" for header in headers]
        said = self("curl", "-s", "-w%{http_code}", *options, url, expect=None).stdout
        return said[-3:], said[:-3]

    def browse(self, url):
        rules = (
            "--host-resolver-rules=MAP rebound.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        )
        options = ["--headless", "--no-sandbox", "--dump-dom", "--virtual-time-budget=9000", rules]
        return self("chromium", *options, url, expect=None).stdout


@pytest.fixture(scope="module")
def programs(strixup, tarball):
    strixup("engine", "start")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        execute(["tar", "-xzf", tarball, "-C", folder, "--strip-components=1"], os.environ)
        execute(["cp", "--reflink=auto", temporal_program(), folder / "bin/temporal"], os.environ)
        yield folder


def _user(programs):
    user = User(programs)
    yield user
    user("strixup", "engine", "stop", expect=None)
    eventually(lambda: execute(["userdel", user.name], os.environ, None).returncode == 0)


@pytest.fixture(scope="module")
def owner(programs):
    yield from _user(programs)


@pytest.fixture(scope="module")
def stranger(programs):
    yield from _user(programs)


@pytest.fixture(scope="module")
def engine(owner):
    """The owner's engine, with one open run."""
    report = owner("strixup", "engine", "start", "--json").json
    owner.workflow(report["address"], "start", "--type", "Idle", "--task-queue", "unserved")
    eventually(lambda: RUN in owner.fetch(report["ui"] + LIST)[1], what="the run to be listed")
    return report


def listening(pids):
    """The addresses at which these processes can be reached from this network namespace."""
    rows = execute(["ss", "-Hltnp"], os.environ).stdout.splitlines()
    return {row.split()[3] for row in rows if any(f"pid={pid}," in row for pid in pids)}


def test_another_user_can_neither_read_nor_steer_a_run(engine, owner, stranger):
    pids = execute(["pgrep", "-u", owner.name], os.environ).stdout.split()
    assert engine["ownerOnly"]
    assert listening(pids) == {engine["address"], engine["ui"].removeprefix("http://")}

    sockets = owner.home / "state/engine"
    for address in (engine["address"], f"unix://{sockets}/temporal.socket"):
        for words in (["describe"], ["terminate"]):
            assert "failed reaching server" in stranger.workflow(address, *words, expect=1).stderr
        described = owner.workflow(address, "describe", "--output", "json").json
        assert described["workflowExecutionInfo"]["status"].endswith("RUNNING")
    assert stranger.fetch(engine["ui"] + LIST) == ("000", "")
    assert "Permission denied" in stranger("ls", sockets, expect=2).stderr
    assert (
        "Permission denied"
        in (
            stranger(
                "nsenter", "--target", engine["serverPid"], "--user", "--net", "true", expect=1
            )
        ).stderr
    )
    owner.workflow(engine["address"], "signal", "--name", "resume")


def test_the_ui_refuses_another_host_name_and_another_origin(engine, owner):
    url = engine["ui"] + LIST
    assert owner.fetch(url.replace("127.0.0.1", "localhost"))[0] == "200"
    for header in ("Host: rebound.test", "Origin: http://other.test", "Sec-Fetch-Site: cross-site"):
        assert owner.fetch(url, header)[0] == "403"

    # A browser would send another page's request over a connection that was kept open.
    both = ["-s", "-o/dev/null", "-w%{http_code}", url, "--next", "-HOrigin: http://other.test"]
    assert owner("curl", *both, "-o/dev/null", "-w%{http_code}", url).stdout == "200403"


@pytest.mark.slow
def test_only_the_owners_browser_shows_the_run(engine, owner, stranger):
    page = owner("strixup", "ui", "--json").json["ui"]

    assert RUN in owner.browse(page)
    assert "answers only at 127.0.0.1" in owner.browse(page.replace("127.0.0.1", "rebound.test"))
    assert "Temporal" not in stranger.browse(page)


@pytest.mark.slow
def test_where_namespaces_are_forbidden_that_is_said_once_and_web_pages_stay_out(own_strixup):
    def start():
        """The limit holds only inside the user namespace that is made here."""
        forbid = 'echo 0 >/proc/sys/user/max_net_namespaces && exec "$0" engine start --json'
        launcher = CHECKOUT / "strixup"
        return execute(
            ["unshare", "--map-root-user", "sh", "-c", forbid, launcher], own_strixup.env
        )

    def status(url, *options):
        command = ["curl", "-s", "-o/dev/null", "-w%{http_code}", *options, url]
        return execute(command, os.environ, expect=None).stdout

    first = start()
    assert "Other users" in first.stderr and "user.max_net_namespaces=1024" in first.stderr
    own_strixup("engine", "stop")
    second = start()
    report = second.json
    assert second.stderr == "" and report["address"] == first.json["address"]
    assert report["ownerOnly"] is False
    assert "Other users" in own_strixup("engine", "status").stderr

    assert status(report["ui"] + LIST) == "200"
    assert status(report["ui"] + LIST, "-HHost: rebound.test") == "403"
    words = Path(f"/proc/{report['serverPid']}/cmdline").read_text()
    own_ui = "127.0.0.1:" + re.search(r"--ui-port\0(\d+)", words)[1]
    others = listening([report["serverPid"]]) - {own_ui}
    answers = {status(f"http://{address}{LIST}") for address in others}
    assert "403" in answers and "200" not in answers
