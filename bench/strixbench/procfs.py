"""Sizes from /proc."""

import re
from pathlib import Path


def megabytes(file: str, field: str) -> float:
    """Millions of bytes, from a file such as meminfo or 1/status."""
    kibibytes = re.findall(rf"^{field}:\s+(\d+) kB", Path("/proc", file).read_text(), re.MULTILINE)
    return round(int(kibibytes[0]) * 1024 / 1e6, 1)
