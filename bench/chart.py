#!/usr/bin/env python3
"""Charts the output of `fusile-bench --tsv` as SVG, each workload beside its fastest peer."""

import argparse
import csv
import math
from collections.abc import Iterator
from html import escape
from pathlib import Path

# Bars start at a ratio of 1 on a logarithmic scale, so a loss is as plain as a win.
TICKS = (0.0625, 0.125, 0.25, 0.5, 1, 2, 4)
LABEL_WIDTH = 290
TICK_WIDTH = 80
BAR_HEIGHT = 10
GAP = 6
TOP = 50
COLOURS = ("#1b6ca8", "#e08214", "#4d9221", "#8073ac")

Ratios = dict[str, dict[str, float]]


def read_ratios(path: Path) -> Ratios:
    """For each workload and peer, the ratio on each device. Rows without one are left out."""
    ratios: Ratios = {}
    with path.open(encoding="utf-8-sig", newline="") as table:
        rows = csv.DictReader(table, delimiter="\t")
        if not {"workload", "device", "peer", "ratio"} <= set(rows.fieldnames or ()):
            raise ValueError("it lacks the columns of fusile-bench --tsv")
        for row in rows:
            if row["ratio"] in ("-", None):
                continue
            on_devices = ratios.setdefault(f"{row['workload']} ({row['peer']})", {})
            if row["device"] in on_devices:
                raise ValueError(f"it has {row['workload']} twice; chart one size at a time")
            on_devices[row["device"]] = float(row["ratio"])
    if not ratios:
        raise ValueError("no row has a peer")
    return ratios


def beside_fastest_peers(ratios: Ratios) -> Ratios:
    labels: dict[str, list[str]] = {}
    for label in ratios:
        labels.setdefault(label.split()[0], []).append(label)
    fastest = (min(own, key=lambda label: min(ratios[label].values())) for own in labels.values())
    return {label: ratios[label] for label in fastest}


def x_of(ratio: float) -> int:
    shown = min(max(ratio, TICKS[0]), TICKS[-1])
    return round(LABEL_WIDTH + TICK_WIDTH * math.log2(shown / TICKS[0]))


def text(x: int, y: int, words: str, anchor: str = "start", colour: str = "black") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{escape(words)}</text>'


def bar(y: int, ratio: float, colour: str) -> Iterator[str]:
    left, right = sorted((x_of(1), x_of(ratio)))
    width = max(right - left, 1)
    yield f'<rect x="{left}" y="{y}" width="{width}" height="{BAR_HEIGHT - 1}" fill="{colour}"/>'
    figure = f"{ratio:.2f}" if ratio >= 0.1 else f"{ratio:.2g}"
    yield text(right + 4, y + BAR_HEIGHT - 1, figure, colour=colour)


def chart(ratios: Ratios) -> Iterator[str]:
    devices = list(dict.fromkeys(device for row in ratios.values() for device in row))
    row_height = BAR_HEIGHT * len(devices) + GAP
    width, height = x_of(TICKS[-1]) + 50, TOP + row_height * len(ratios)
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        ' font-family="sans-serif" font-size="11">'
    )
    yield '<rect width="100%" height="100%" fill="white"/>'
    yield text(x_of(1), 16, "Peer's time / Fusile's time: to the right, Fusile is faster", "middle")
    for tick in TICKS:
        shade = "black" if tick == 1 else "#ddd"
        yield f'<path d="M{x_of(tick)} {TOP - GAP}V{height}" stroke="{shade}"/>'
        yield text(x_of(tick), TOP - 12, f"{tick:g}", "middle")
    for row, label in enumerate(ratios):
        yield text(LABEL_WIDTH - 8, TOP + row * row_height + row_height // 2, label, "end")
    for number, device in enumerate(devices):
        colour = COLOURS[number % len(COLOURS)]
        yield text(10 + 50 * number, TOP - 12, device, colour=colour)
        for row, on_devices in enumerate(ratios.values()):
            if device in on_devices:
                y = TOP + row * row_height + number * BAR_HEIGHT
                yield from bar(y, on_devices[device], colour)
    yield "</svg>"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tsv", type=Path)
    path = parser.parse_args().tsv
    try:
        print("\n".join(chart(beside_fastest_peers(read_ratios(path)))))
    except (OSError, ValueError) as problem:
        parser.exit(1, f"{parser.prog}: cannot chart {path}: {problem}\n")


if __name__ == "__main__":
    main()
