"""Real clients through `strixup connect`, and the settings that it prints for them."""

import json
import os
import signal
import sys
import tomllib
import urllib.request
from contextlib import contextmanager

import pytest

import agents
from cluster import Cluster, LlamaCluster
from engines import background
from harness import execute

KEY = "agent's-k3y$%"
VLLM_FLAGS = [
    # The lab's model has no template of its own.
    "--chat-template={% for message in messages %}{{ message.content }}{% endfor %}",
    "--enable-prompt-tokens-details",
]


@pytest.fixture(scope="module", params=["llama", pytest.param("vllm", marks=pytest.mark.slow)])
def cluster(request, new_lab, strixup, tmp_path_factory):
    key = tmp_path_factory.mktemp("key") / "key"
    key.write_text(KEY)
    gateway = f"gateway:\n  keys:\n    agent: {{file: {key}}}\n"
    if request.param == "llama":
        cluster = LlamaCluster(new_lab("--engine", "llama"), strixup)
        cluster.applied = cluster.file(gateway)
    else:
        cluster = Cluster(new_lab(), strixup)
        cluster.applied = cluster.file(gateway, flags=VLLM_FLAGS)
    strixup("apply", cluster.applied, "--yes")
    yield cluster
    cluster.lab("down")


@contextmanager
def connected(cluster, *options):
    process = background(
        cluster.strixup, "connect", cluster.applied, "--port", "0", "--json", *options
    )
    try:
        text = ""
        while not text.endswith("\n}\n"):
            text += process.stdout.readline() or pytest.fail(process.stderr.read())
        yield json.loads(text)
    finally:
        os.killpg(process.pid, signal.SIGINT)
        process.communicate()


@pytest.fixture(scope="module")
def report(cluster):
    with connected(cluster, "--for", "openai") as report:
        yield report


def pasted(program, settings):
    return execute([program], os.environ | {"STRIXUP_API_KEY": KEY}, stdin=settings).stdout


@pytest.mark.parametrize("check", agents.CHECKS, ids=lambda check: check.__name__)
def test_with_the_real_clients(report, check):
    check(report["baseUrl"], KEY)


def test_the_openai_settings_run_as_pasted(report):
    assert report["needsKey"] and report["serving"]
    assert pasted(sys.executable, report["client"]["settings"]).strip() not in ("", "None")


def test_the_curl_settings_run_as_pasted(cluster):
    with connected(cluster, "--for", "curl") as report:
        events = pasted("bash", report["client"]["settings"]).strip().split("\n\n")
    assert len(events) > 3 and events[-1] == "data: [DONE]", events


def test_a_chat_page_is_named_where_the_engine_has_one(cluster, report):
    if cluster.ENGINE == "vllm":
        assert report["chatPage"] is None
        return
    request = urllib.request.Request(report["chatPage"], headers={"Accept-Encoding": "gzip"})
    with urllib.request.urlopen(request) as page:
        assert page.headers.get_content_type() == "text/html"


def test_a_narrow_terminal_shows_whole_settings_and_no_key(cluster, report):
    arguments = ("connect", cluster.applied, "--port", 0, "--for", "codex")
    options = {"dimensions": (24, 30), "env": {"TERM": "xterm", "NO_COLOR": "1"}}
    with cluster.strixup.on_a_terminal(*arguments, **options) as screen:
        screen.expect(r"(?s)\nmodel = .*stream_idle_timeout_ms = \d+\r\n")
        shown, settings = screen.before + screen.after, tomllib.loads(screen.after)
        screen.sendintr()
    assert settings["model"] == report["model"]
    assert settings["model_context_window"] >= 1024
    assert ("Chat page" in shown) == bool(report["chatPage"])
    assert KEY not in shown
