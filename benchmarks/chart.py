#!/usr/bin/env python3
"""Draws docs/performance.svg from the workload's table in docs/performance.md. Needs matplotlib."""

from itertools import dropwhile, takewhile
from pathlib import Path

import matplotlib.pyplot as plt

PAGE = Path(__file__).resolve().parents[1] / "docs/performance.md"
SERIES = {"Floor": "0.7", "GPU engine": "C2", "CPU engine": "C0", "DuckDB": "C1"}


def workload_table() -> list[dict[str, str]]:
    section = PAGE.read_text().split("## The everyday workload")[1]
    lines = dropwhile(lambda line: not line.startswith("|"), section.splitlines())
    table = takewhile(lambda line: line.startswith("|"), lines)
    header, _, *rows = ([cell.strip() for cell in line.split("|")] for line in table)
    return [dict(zip(header, row, strict=True)) for row in rows]


def main() -> None:
    rows = workload_table()
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "gpuscan"})
    figure, axes = plt.subplots(figsize=(8, 0.6 * len(rows)), layout="constrained")
    for offset, (name, colour) in enumerate(SERIES.items()):
        places = [place + offset / 5 for place in range(len(rows))]
        bars = axes.barh(places, [float(row[name]) for row in rows], 0.19, color=colour, label=name)
        axes.bar_label(bars, [row[name] for row in rows], padding=3, fontsize=7)
    axes.set_yticks([place + 0.3 for place in range(len(rows))], [row["Query"] for row in rows])
    axes.set(xlabel="seconds for 100 million rows", xmargin=0.08, ymargin=0.01)
    axes.invert_yaxis()
    axes.legend(loc="upper right")
    figure.savefig(PAGE.with_suffix(".svg"), metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
