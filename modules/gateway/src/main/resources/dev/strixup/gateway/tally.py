"""Counts requests, for `strixup status` and for Prometheus."""

from collections import Counter
from typing import Any

from exposition import pairs

HELP = {
    "requests_total": "Requests that have ended, by key, model and HTTP status.",
    "refused_total": "Requests that the gateway has answered with an error, by reason.",
    "requests_running": "Requests that the server is working on.",
    "requests_waiting": "Requests in the gateway's queue.",
    "open": "Whether requests are passed on to the server now.",
}
MOST_OPEN_TICKETS = 10_000


class Tally:
    def __init__(self) -> None:
        self.requests: Counter[tuple[str, str, str]] = Counter()
        self.refused: Counter[str] = Counter()
        self.models: dict[str, str] = {}

    def begin(self, ticket: str, model: str) -> None:
        self.models[ticket] = model
        if len(self.models) > MOST_OPEN_TICKETS:
            del self.models[next(iter(self.models))]

    def end(self, ticket: str, key: str, status: str, usual_model: str) -> None:
        self.requests[key, self.models.pop(ticket, "") or usual_model, status] += 1

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"key": key, "model": model, "status": status, "count": count}
            for (key, model, status), count in sorted(self.requests.items())
        ]

    def page(self, gauges: dict[str, dict[str, int]]) -> str:
        """In Prometheus' text format. The gauges are by model."""
        samples: dict[str, list[tuple[dict[str, Any], int]]] = {name: [] for name in HELP}
        for model, values in gauges.items():
            for name, value in values.items():
                samples[name].append(({"model": model}, value))
        samples["requests_total"] = [(row, row.pop("count")) for row in self.rows()]
        samples["refused_total"] = [
            ({"reason": why}, n) for why, n in sorted((+self.refused).items())
        ]
        lines = []
        for short_name, meaning in HELP.items():
            name = f"strixup_gateway_{short_name}"
            lines.append(f"# HELP {name} {meaning}")
            lines.append(f"# TYPE {name} {'counter' if name.endswith('_total') else 'gauge'}")
            for labels, value in samples[short_name]:
                lines.append(f"{name}{{{pairs(labels)}}} {value}")
        return "\n".join(lines) + "\n"
