"""ShellCheck, Ruff and mypy over every script in the repository, found by name or by shebang."""

import argparse
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from strixlab.commands import CHECKOUT, LAB, LabError, Word, run, say
from strixlab.tools import tool

CONFIG = LAB / "pyproject.toml"


def main() -> int:
    parser = argparse.ArgumentParser(prog="lab/lint", description=__doc__)
    parser.add_argument("--fix", action="store_true", help="let Ruff format and repair first")
    fix = parser.parse_args().fix

    listing = run("git", "-C", CHECKOUT, "ls-files", "-z", "-co", "--exclude-standard")
    files = [Path(name) for name in listing.split("\0") if (CHECKOUT / name).is_file()]
    shell = [file for file in files if _written_in(file, (".sh", ".bash"), rb"(ba|da)?sh")]
    python = [file for file in files if _written_in(file, (".py",), rb"python3?")]

    ruff: list[Word] = [tool("ruff"), "--quiet", "--config", CONFIG]
    if fix:
        for repair in (["check", "--fix-only"], ["format"]):
            subprocess.call(list(map(str, [*ruff, *repair, *python])), cwd=CHECKOUT)
    checks: list[list[Word]] = [
        [tool("shellcheck"), "--external-sources", "--source-path=SCRIPTDIR", *shell],
        [*ruff, "check", *python],
        [*ruff, "format", "--diff", *python],
    ]
    for program in _programs(python):
        checks.append([tool("mypy"), "--config-file", CONFIG, "--no-error-summary", *program])
    failures = sum(subprocess.call(list(map(str, check)), cwd=CHECKOUT) != 0 for check in checks)
    say(f"{len(shell)} shell and {len(python)} Python files: {failures} check(s) failed")
    return 1 if failures else 0


def _written_in(file: Path, suffixes: tuple[str, ...], interpreter: bytes) -> bool:
    with (CHECKOUT / file).open("rb") as content:
        shebang = re.match(rb"#!.*\b" + interpreter + rb"\b", content.readline(200))
    return file.suffix in suffixes or shebang is not None


def _programs(python: list[Path]) -> list[list[Path]]:
    """Source files by folder, because scripts in different folders may share a name."""
    folders = defaultdict(list)
    for file in python:
        if not {"test", "tests"} & set(file.parts) and not file.name.startswith("test_"):
            folders[file.parent].append(file)
    return list(folders.values())


if __name__ == "__main__":
    try:
        sys.exit(main())
    except LabError as error:
        sys.exit(f"lab: {error}")
