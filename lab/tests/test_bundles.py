"""The example module: built outside the repository, and loaded into an engine that is running."""

import os
import shutil
from pathlib import Path

import pytest

from engines import cluster
from harness import CHECKOUT, execute

MAVEN = ["mvn", "--batch-mode", "--quiet"]
GREETING = 'Hello, "$(id)" %n'
SETTINGS = f"modules: [motd, kernel]\nmotd:\n  text: '{GREETING}'\n"


@pytest.fixture(scope="module")
def jars(tmp_path_factory):
    """The example as it is, and a build of it that throws."""
    kit = ["-f", CHECKOUT / "pom.xml", "-Dquick", "-pl", "engine/testkit", "-am", "install"]
    execute([*MAVEN, *kit], os.environ)
    folder = tmp_path_factory.mktemp("example")
    project = shutil.copytree(CHECKOUT / "examples/motd", folder / "motd")
    execute([*MAVEN, "-f", project, "verify"], os.environ)
    good = shutil.copy(project / "target/motd.jar", folder / "good.jar")

    source = project / "src/main/java/example/motd/WriteMotd.java"
    source.write_text(source.read_text().replace(".strip()", ".substring(999)"))
    execute([*MAVEN, "-f", project, "package", "-DskipTests"], os.environ)
    return Path(good), project / "target/motd.jar"


def test_a_run_parked_by_a_faulty_or_missing_bundle_finishes_in_the_same_worker(
    jars, new_lab, own_strixup, tmp_path
):
    (good, faulty), lab, strixup = jars, new_lab("--no-serving"), own_strixup
    worker = strixup.json("engine", "start")["workerPid"]
    file = cluster(lab, tmp_path, "swap", SETTINGS)
    assert 'unknown key "motd"' in strixup("validate", file, expect=2).stderr

    strixup("bundles", "install", faulty)
    parked = strixup.json("apply", file, "--yes", expect=3)
    assert {finding["problem"] for finding in parked["outstanding"]} == {
        "The bundle motd has a fault"
    }
    assert parked["changes"] == 0, "the kernel step comes after the module's"
    assert "motd.text" in strixup("schema", "--markdown").stdout

    folder = Path(strixup.json("bundles", "remove", "motd")["bundles"][0]["file"]).parent
    parked = strixup.json("resume", file, expect=3)
    assert parked["outstanding"][0]["problem"] == "The bundle motd is not installed"

    cut = tmp_path / "cut.jar"
    cut.write_bytes(good.read_bytes()[:-100])
    assert "truncated" in strixup("bundles", "install", cut, expect=2).stderr

    shutil.copy(good, folder)
    assert strixup.json("resume", file)["state"] == "done"
    assert lab.nodes[1]("cat /etc/motd") == GREETING
    assert strixup.json("engine", "status")["workerPid"] == worker

    listed = next(b for b in strixup.json("bundles", "list")["bundles"] if b["name"] == "motd")
    calls = [
        call for call in strixup.json("history", file)["timeline"] if call["step"] == "motd.text"
    ]
    assert calls[-1]["bundle"] == f"motd 1.0.0 {listed['checksum'][:12]}"
    assert calls[0]["bundle"] != calls[-1]["bundle"]
