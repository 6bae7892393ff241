"""Measured rows as plain text, a Markdown table and an SVG chart."""

import math
from collections.abc import Sequence
from html import escape
from statistics import geometric_mean, median

from .measure import COMPILERS, PEERS, Row

HEADINGS = [
    "sample",
    *(f"{peer} ms" for peer in PEERS),
    *(f"x {family}" for family in COMPILERS),
    "x best",
    "tool s",
    "tool MB",
    "+lines",
]


def cells(row: Row) -> list[str]:
    return [
        row.name,
        *(f"{1000 * row.peers[peer]:.1f}" for peer in PEERS),
        *(f"{x:.2f}" for x in (*map(row.gain, COMPILERS), row.over_best(), row.tool_seconds)),
        f"{row.tool_megabytes:.0f}",
        str(row.added_lines),
    ]


def text_line(texts: Sequence[str]) -> str:
    return f"{texts[0]:22}" + "".join(f"{text:>9}" for text in texts[1:])


def summary(rows: Sequence[Row]) -> list[str]:
    best = geometric_mean(row.over_best() for row in rows)
    means = [f"{geometric_mean(row.gain(c) for row in rows):.2f}x {c}" for c in COMPILERS]
    worst, name, family = min((row.gain(c), row.name, c) for row in rows for c in COMPILERS)
    seconds = [row.tool_seconds for row in rows]
    lines = [row.added_lines for row in rows if row.added_lines] or [0]
    return [
        f"Geometric mean: {best:.2f}x the best peer ({', '.join(means)}).",
        f"Smallest gain: {worst:.2f}x ({name}, {family}).",
        f"renest takes a median of {median(seconds):.2f} s, at most {max(seconds):.2f} s, "
        f"and at most {max(row.tool_megabytes for row in rows):.0f} MB.",
        f"A rewrite adds a median of {median(lines):.0f} lines, at most {max(lines)}.",
    ]


def markdown(rows: Sequence[Row]) -> str:
    table = [HEADINGS, ["---", *["--:"] * (len(HEADINGS) - 1)], *map(cells, rows)]
    lines = [f"| {' | '.join(line)} |" for line in table]
    return "\n".join([*lines, "", *(f"- {line}" for line in summary(rows)), ""])


def chart(rows: Sequence[Row]) -> str:
    """Bars start at 1x on a logarithmic axis, so a loss points left."""
    ranked = sorted(rows, key=Row.over_best, reverse=True)
    low = min(0, math.floor(math.log2(ranked[-1].over_best())))
    high = max(1, math.ceil(math.log2(ranked[0].over_best())))
    left, span, top, pitch = 160, 520, 52, 16
    bottom = top + pitch * len(ranked)

    def x_of(gain: float) -> int:
        return round(left + span * (math.log2(gain) - low) / (high - low))

    def label(x: int, y: int, anchor: str, text: str) -> str:
        return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(text)}</text>'

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + span + 50}" '
        f'height="{bottom + 10}" font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        label(left + span // 2, 18, "middle", "Speed-up over the fastest of gcc, clang and Polly"),
    ]
    for tick in (2.0**power for power in range(low, high + 1)):
        parts.append(f'<path d="M{x_of(tick)} {top - 4}V{bottom}" stroke="#ccc"/>')
        parts.append(label(x_of(tick), top - 10, "middle", f"{tick:g}x"))
    for number, row in enumerate(ranked):
        y = top + pitch * number
        start, end = sorted((x_of(1), x_of(row.over_best())))
        parts += [
            label(left - 8, y + 11, "end", row.name),
            f'<rect x="{start}" y="{y + 1}" width="{end - start}" height="12" fill="#2a6fb0"/>',
            label(end + 4, y + 11, "start", f"{row.over_best():.1f}"),
        ]
    return "\n".join([*parts, "</svg>", ""])
