"""Draws the comparison: chart.py RESULTS SVG. It runs in the environment that has Matplotlib."""

import json
import sys
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from strixbench import figures, table
from strixbench.figures import Figures

OURS, THEIRS, INK = "#0969da", "#afb8c1", "#1f2328"
STYLE = {
    "font.size": 10,
    "text.color": INK,
    "svg.hashsalt": "strixup",  # the same results give the same file
}


def draw(parts: Figures, file: Path) -> None:
    jobs = table.comparisons(parts)
    figure = Figure(figsize=(7.5, 0.4 + 1.4 * len(jobs)), layout="constrained")
    figure.get_layout_engine().set(h_pad=0.1, w_pad=0.1)
    for number, (title, tools) in enumerate(jobs.items(), start=1):
        _panel(figure.add_subplot(len(jobs), 1, number), title, tools)
    note = "Two lab nodes. Median time of the whole process; whiskers span the runs."
    figure.supxlabel(f"{note} Each panel has its own scale.", fontsize=8, color="#59636e")
    figure.savefig(file, metadata={"Date": None, "Creator": None})


def _panel(axes: Axes, title: str, tools: Figures) -> None:
    longest = max(times["seconds"]["max"] for times in tools.values())
    for name, times in tools.items():
        median, least, most = (times["seconds"][key] for key in ("median", "min", "max"))
        ours = name == "strixup"
        whisker = {"xerr": [[median - least], [most - median]], "ecolor": INK, "capsize": 2}
        axes.barh(name, median, 0.7, color=OURS if ours else THEIRS, error_kw={"lw": 1}, **whisker)
        factor = "" if ours else f", {figures.ratio(times, tools['strixup']):.1f}x as long"
        digits = 2 if median < 10 else 1
        axes.text(most + longest / 60, name, f"{median:.{digits}f} s{factor}", va="center")
    axes.set_title(title, loc="left", fontsize=11, fontweight="bold")
    axes.set(xlim=(0, longest * 1.35), xticks=[])
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[["top", "right", "bottom"]].set_visible(False)


if __name__ == "__main__":
    with matplotlib.rc_context(STYLE):
        draw(json.loads(Path(sys.argv[1]).read_text())["parts"], Path(sys.argv[2]))
