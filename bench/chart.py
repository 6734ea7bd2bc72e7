"""Draws the whole times as an SVG bar chart, with one scale for each workload."""

from html import escape

from bench.engines import HEARTH, TITLES
from bench.results import Results
from bench.workloads import COMPARED

_WIDTH = 720
_LEFT = 110
_LONGEST_BAR = 520
_LINE = 20


def svg(results: Results) -> str:
    parts = [_text(16, 28, "Milliseconds for the whole query (shorter is better)", True)]
    y = 40
    for workload in COMPARED:
        row = results.samples.get(workload.name)
        if not row or not workload.whole:
            continue
        y += _LINE + 6
        parts.append(_text(16, y, workload.title.replace("`", ""), True))
        largest = max([1.0, *(samples.whole for samples in row.values() if not samples.verdict)])
        for engine, samples in row.items():
            y += _LINE
            parts.append(_text(16, y, TITLES[engine]))
            if samples.verdict:
                parts.append(_text(_LEFT, y, samples.verdict))
                continue
            width = max(1, round(_LONGEST_BAR * samples.whole / largest))
            colour = "#d9480f" if engine == HEARTH else "#adb5bd"
            parts.append(
                f'<rect x="{_LEFT}" y="{y - 12}" width="{width}" height="15" fill="{colour}"/>'
            )
            parts.append(_text(_LEFT + width + 6, y, f"{round(samples.whole):,}"))
    height = y + _LINE
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}"'
            ' font-family="sans-serif" font-size="13" fill="#212529">',
            f'<rect width="{_WIDTH}" height="{height}" rx="6" fill="#fff"/>',
            *parts,
            "</svg>\n",
        ]
    )


def _text(x: int, y: int, content: str, bold: bool = False) -> str:
    weight = ' font-weight="bold"' if bold else ""
    return f'<text x="{x}" y="{y}"{weight}>{escape(content)}</text>'
