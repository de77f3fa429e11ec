"""Follows a log for the phrases whose cause is known: known_errors.py < REQUEST

The request holds "knownErrors" and a "log". Causes are listed before their consequences, so the
first entry that matches wins. A phrase that a healthy start may log too counts only until a line
matches the entry's "unless".
"""

import json
import re
import sys
from typing import Any


class KnownErrors:
    def __init__(self, entries: list[dict[str, Any]]) -> None:
        self.entries = entries
        self.patterns = [
            (re.compile(entry["pattern"]), re.compile(entry.get("unless", "(?!)")))
            for entry in entries
        ]
        self.seen: dict[int, str] = {}

    def note(self, line: str) -> None:
        for index, (pattern, unless) in enumerate(self.patterns):
            if unless.search(line):
                self.seen.pop(index, None)
            elif found := pattern.search(line):
                self.seen.setdefault(index, line[: found.end() + 500][-1000:])

    def forget(self) -> None:
        self.seen = {}

    def cause(self) -> dict[str, Any]:
        """The first entry that matches, with its line as evidence; empty if none does."""
        seen = self.seen.copy()
        return {**self.entries[min(seen)], "evidence": seen[min(seen)]} if seen else {}


if __name__ == "__main__":
    request = json.load(sys.stdin)
    known = KnownErrors(request["knownErrors"])
    for logged in request["log"].splitlines():
        known.note(logged)
    print(json.dumps(known.cause()))
