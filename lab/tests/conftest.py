"""Labs and engines for tests. Each is named apart from the user's own, and removed afterwards."""

import itertools
import os
from contextlib import ExitStack

import pytest

from harness import CHECKOUT, Lab, Strixup, execute

NUMBERS = itertools.count(1)


def _labs():
    with ExitStack() as cleanup:

        def start(*options):
            lab = Lab(f"{os.environ.get('STRIXUP_LAB') or 'default'}-test{next(NUMBERS)}")
            cleanup.callback(lab, "down")
            return lab.up(*options)

        yield start


def _strixup(tmp_path_factory):
    runner = Strixup(tmp_path_factory.mktemp("home"))
    yield runner
    runner.stop()


@pytest.fixture(scope="session")
def lab():
    """Two nodes that can serve, shared by all tests: fresh until the first one applies."""
    for start in _labs():
        yield start()


@pytest.fixture(scope="module")
def new_lab():
    """`new_lab("--no-serving")` starts a lab that lasts until the file's last test."""
    yield from _labs()


@pytest.fixture(scope="session")
def strixup(tmp_path_factory):
    """One engine shared by all tests. Every lab's cluster has a name of its own."""
    yield from _strixup(tmp_path_factory)


@pytest.fixture
def own_strixup(tmp_path_factory):
    """An engine for a test that kills it or changes its bundles."""
    yield from _strixup(tmp_path_factory)


@pytest.fixture
def second_strixup(tmp_path_factory):
    """Another computer, which has only the cluster file and SSH access."""
    yield from _strixup(tmp_path_factory)


@pytest.fixture(scope="session")
def tarball(strixup):
    """The release archive, which the launcher builds afresh if a source has changed."""
    strixup("--version")
    [archive] = (CHECKOUT / "engine" / "cli" / "target").glob("strixup-*.tar.gz")
    return archive


@pytest.fixture(scope="session")
def packages():
    """The folder with the .deb and the .rpm."""
    execute(["mvn", "-B", "-f", CHECKOUT / "pom.xml", "-Dquick", "-Ppackages", "package"], None)
    return CHECKOUT / "engine" / "packages" / "target"
