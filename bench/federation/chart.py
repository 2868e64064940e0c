"""Draws each query's speed as a bar on a logarithmic scale, around the line of one PostgreSQL."""

import math
from html import escape

from workloads import Timing

ROW, LABELS, PIXELS_PER_DOUBLING, DOUBLINGS = 16, 200, 55, 4


def svg(timings: list[Timing]) -> str:
    middle, height = LABELS + DOUBLINGS * PIXELS_PER_DOUBLING, ROW * (len(timings) + 3)
    shapes = [f'<text x="{middle}" y="{ROW - 3}" text-anchor="middle">Speed of Sluice over one PostgreSQL that holds all the tables</text>']
    for power in range(-DOUBLINGS, DOUBLINGS + 1):
        x = middle + power * PIXELS_PER_DOUBLING
        shapes.append(f'<path d="M{x} {ROW * 2}V{height - ROW}" stroke="{"#333" if power == 0 else "#ddd"}"/>'
                      f'<text x="{x}" y="{height - 3}" text-anchor="middle">{2 ** power:.3g}x</text>')
    for row, timing in enumerate(timings, start=2):
        length = max(-DOUBLINGS, min(math.log2(timing.speed), DOUBLINGS)) * PIXELS_PER_DOUBLING
        shapes.append(f'<text x="4" y="{ROW * row + 12}">{escape(timing.name)}</text>'
                      f'<rect x="{middle + min(length, 0):.0f}" y="{ROW * row + 3}" width="{abs(length):.0f}" height="{ROW - 5}" '
                      f'fill="{"#2a7ab0" if timing.speed >= 1 else "#c8742c"}"/>')
    return (f'<svg xmlns="http://www.w3.org/2000/svg" width="{2 * middle - LABELS + 30}" height="{height}" font-family="sans-serif" '
            f'font-size="11"><rect width="100%" height="100%" fill="white"/>\n' + "\n".join(shapes) + "\n</svg>\n")
