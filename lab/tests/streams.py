"""Clients that keep using a cluster's API while a test changes the cluster."""

import json
import re
from contextlib import contextmanager

from cluster import PROGRAMS
from harness import eventually

ANSWERS = "answers.jsonl"


@contextmanager
def streaming(head, tokens, model="local"):
    """Fails if a client gets an error, a cut answer or nonsense. Gives a wait for more answers."""
    head(f"rm -f stop {ANSWERS}; cat >clients.py", stdin=(PROGRAMS / "stream_on.py").read_text())
    options = f"--collect --unit=clients --same-dir -p StandardOutput=append:$PWD/{ANSWERS}"
    head(f"systemd-run --user {options} python3 clients.py {tokens} {model}")

    def answers():
        return [json.loads(line) for line in head(f"cat {ANSWERS}").splitlines()]

    def carry_on():
        """Checks the answers so far, once each client has had another."""
        goal = len(answers()) + 3
        eventually(lambda: len(answers()) >= goal, 300, "more answers")
        for answer in (so_far := answers()):
            assert answer.get("tokens") == tokens, answer
            assert re.match(r"\W*May\W+June\W+July", answer["text"]), answer
        return so_far

    try:
        carry_on()
        yield carry_on
        carry_on()
    finally:
        head("touch stop")
        eventually(lambda: head.run("systemctl --user is-active clients").returncode, 300)
