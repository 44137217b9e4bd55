#!/usr/bin/env python3
"""Draws docs/performance.svg from the first table of docs/performance.md. Needs matplotlib."""

from pathlib import Path

import matplotlib.pyplot as plt

PAGE = Path(__file__).resolve().parents[1] / "docs/performance.md"
QUERIES = ["keyed", "skew", "global"]
SERIES = {"Floor": "0.7", "GPU engine": "C2", "CPU engine": "C0", "Stock Spark": "C1"}


def main() -> None:
    lines = [line for line in PAGE.read_text().splitlines() if line.startswith("| ")]
    header, *rows = ([cell.strip() for cell in line.split("|")] for line in lines)
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "gpuscan"})
    figure, axes = plt.subplots(figsize=(8, 3.6), layout="constrained")
    for offset, (name, colour) in enumerate(SERIES.items()):
        for place, query in enumerate(QUERIES):
            seconds = next(row for row in rows if row[1] == query)[header.index(name)]
            if seconds:
                label = name if place == 0 else None
                bar = axes.barh(place + offset / 5, float(seconds), 0.19, color=colour, label=label)
                axes.bar_label(bar, [seconds], padding=3)
    axes.set_yticks([place + 0.2 for place in range(len(QUERIES))], QUERIES)
    axes.set(xlabel="seconds for 100 million rows", xmargin=0.08)
    axes.invert_yaxis()
    axes.legend(loc="lower right")
    figure.savefig(PAGE.with_suffix(".svg"), metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
