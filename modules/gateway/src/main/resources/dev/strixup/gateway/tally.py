"""Counts requests, for `strixup status` and for Prometheus."""

from collections import Counter
from typing import Any

HELP = {
    "requests_total": "Requests that have ended, by key, model and HTTP status.",
    "refused_total": "Requests that the gateway has answered with an error, by reason.",
    "requests_running": "Requests that the server is working on.",
    "requests_waiting": "Requests in the gateway's queue.",
    "open": "Whether requests are passed on to the server now.",
}


class Tally:
    def __init__(self) -> None:
        self.requests: Counter[tuple[str, str, str]] = Counter()
        self.refused: Counter[str] = Counter()

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"key": key, "model": model, "status": status, "count": count}
            for (key, model, status), count in sorted(self.requests.items())
        ]

    def page(self, model: str, gauges: dict[str, int]) -> str:
        """In Prometheus' text format."""
        samples = {name: [({"model": model}, value)] for name, value in gauges.items()}
        samples["requests_total"] = [(row, row.pop("count")) for row in self.rows()]
        samples["refused_total"] = [({"reason": why}, n) for why, n in sorted(self.refused.items())]
        lines = []
        for short_name, meaning in HELP.items():
            name = f"strixup_gateway_{short_name}"
            lines.append(f"# HELP {name} {meaning}")
            lines.append(f"# TYPE {name} {'counter' if name.endswith('_total') else 'gauge'}")
            for labels, value in samples[short_name]:
                pairs = ",".join(f'{label}="{escaped(text)}"' for label, text in labels.items())
                lines.append(f"{name}{{{pairs}}} {value}")
        return "\n".join(lines) + "\n"


def escaped(value: str) -> str:
    return value.replace("\\", r"\\").replace('"', r"\"").replace("\n", r"\n")
