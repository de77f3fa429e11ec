"""install.sh with the real nginx, in a temporary home, and with a stand-in for systemctl."""

import os
import subprocess

import pytest
from gateway_site import opened

from strixlab import nginx
from strixlab.gateway import SOURCE, free_port, is_listening

SYSTEMCTL = """#!/bin/sh
case $2 in
show) echo {master} ;;
reload) kill -HUP {master} ;;
esac
"""


@pytest.fixture
def gateway():
    with opened() as site:
        yield site.gateway


def settings(gateway):
    return {file.name: file.read_text() for file in gateway.settings.iterdir()}


def install(gateway, files):
    (gateway.settings / "draft").mkdir()
    for name, text in files.items():
        (gateway.settings / "draft" / name).write_text(text)
    systemctl = gateway.folder / "systemctl"
    systemctl.write_text(SYSTEMCTL.format(master=gateway.nginx.pid))
    systemctl.chmod(0o700)
    return subprocess.run(
        ["bash", SOURCE / "install.sh", nginx.program(), gateway.settings.name, "strixup-gateway"],
        cwd=gateway.folder,
        env={"PATH": f"{gateway.folder}:{os.environ['PATH']}", "XDG_RUNTIME_DIR": gateway.runtime},
        capture_output=True,
        text=True,
    )


def test_new_keys_need_no_reload(gateway):
    workers, wanted = gateway.workers(), settings(gateway) | {"keys.json": "{}"}
    assert install(gateway, wanted).returncode == 0
    assert (gateway.workers(), settings(gateway)) == (workers, wanted)


def test_a_new_port_is_open_when_the_script_ends(gateway):
    port, wanted = free_port(), settings(gateway)
    wanted["nginx.conf"] = wanted["nginx.conf"].replace(f":{gateway.port} ", f":{port} ")
    assert install(gateway, wanted).returncode == 0
    assert is_listening(port)
    assert settings(gateway) == wanted


def test_settings_that_nginx_refuses_change_nothing(gateway):
    before = settings(gateway)
    done = install(gateway, before | {"nginx.conf": "nonsense;", "keys.json": "{}"})
    assert done.returncode != 0
    assert "nonsense" in done.stderr
    assert settings(gateway) == before
