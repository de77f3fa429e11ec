"""A folder that keeps each part's latest figures, and the table and chart made from them."""

import json
from dataclasses import dataclass
from pathlib import Path

from strixbench import figures, supplies, table
from strixbench.figures import Figures
from strixlab.commands import run


@dataclass(frozen=True)
class Results:
    folder: Path

    @property
    def file(self) -> Path:
        return self.folder / "results.json"

    def read(self) -> Figures:
        return dict(json.loads(self.file.read_text())) if self.file.exists() else {"parts": {}}

    def keep(self, name: str, part: Figures) -> None:
        parts = self.read()["parts"] | {name: part}
        self.folder.mkdir(parents=True, exist_ok=True)
        draft = self.file.with_suffix(".draft")
        draft.write_text(json.dumps({"ratios": figures.ratios(parts), "parts": parts}, indent=2))
        draft.replace(self.file)

    def render(self) -> str:
        """Writes the table and the chart, and returns the table."""
        parts = self.read()["parts"]
        markdown = table.markdown(parts)
        (self.folder / "performance.md").write_text(markdown)
        if table.comparisons(parts):
            chart = self.folder / "performance.svg"
            run(supplies.program("python"), "-P", "-m", "strixbench.chart", self.file, chart)
        return markdown
