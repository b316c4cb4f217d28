"""Twelve shapes, for tests and for trying things quickly. No reported figure comes from them."""

from collections.abc import Iterator

import numpy as np

from pixo_ai.drawings.drawing import Drawing, drawing_of, fit_canvas, join_strokes
from pixo_ai.drawings.source import DOODLE_ID

PER_WORD = 150
Stroke = list[tuple[float, float]]


def arc(x: float, y: float, radius: float, start: float = 0, end: float = 1, squash: float = 1) -> Stroke:
    angles = np.linspace(start, end, 17) * 2 * np.pi
    return list(zip(x + radius * np.cos(angles), y + radius * squash * np.sin(angles), strict=True))


def box(left: float, top: float, right: float, bottom: float) -> Stroke:
    return [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]


def shapes(rng: np.random.Generator) -> dict[str, list[Stroke]]:
    """Each word once, on a 10 by 10 grid with y downward."""
    rays, rungs, shift = rng.integers(7, 12), rng.integers(3, 7), rng.uniform(-1, 1)
    rung_lines: list[Stroke] = [[(3, y), (7, y)] for y in np.linspace(1.5, 8.5, rungs)]
    return {
        "clock": [arc(5, 5, 5), [(5, 1.5), (5, 5), (7.5, 5 + 2 * shift)]],
        "envelope": [box(0, 2, 10, 8), [(0, 2), (5, 5.5 + shift), (10, 2)]],
        "fish": [arc(4, 5, 4, squash=0.5), [(8, 5), (10, 3), (10, 7), (8, 5)], arc(1.8, 4.6, 0.25)],
        "house": [box(1, 4, 9, 10), [(0.5, 4), (5 + shift, 0), (9.5, 4)], box(4 + shift, 7, 6 + shift, 10)],
        "ladder": [[(3, 0), (3, 10)], [(7, 0), (7, 10)], *rung_lines],
        "lollipop": [arc(5, 2.5, 2.5), arc(5, 2.5, 1.2, end=0.8), [(5, 5), (5 + shift / 2, 10)]],
        "mountain": [[(0, 9), (3 + shift, 2), (5, 6), (7, 3 + shift), (10, 9)]],
        "snowman": [arc(5, 1.4, 1.4), arc(5, 4.6, 1.8), arc(5, 8.8, 2.4), [(3.2, 4.5), (1, 3)], [(6.8, 4.5), (9, 3)]],
        "star": [[arc(5, 5, 5 if point % 2 else 2, start=point / 10 + 0.65)[0] for point in range(11)]],
        "sun": [arc(5, 5, 2.5), *([arc(5, 5, r, start=ray / rays)[0] for r in (3.2, 5)] for ray in range(rays))],
        "triangle": [[(0, 9), (5 + 2 * shift, 0), (10, 9), (0, 9)]],
        "umbrella": [[*arc(5, 4, 5, 0.5, 1, 0.8), (0, 4)], [(5, 4), *arc(4, 9, 1, 0, 0.5)]],
    }


def wobble(strokes: list[Stroke], rng: np.random.Generator) -> list[np.ndarray]:
    slant = np.eye(2) + rng.normal(0, 0.08, (2, 2))
    return [
        (np.array(stroke) + rng.normal(0, 0.09, (len(stroke), 2)) + rng.normal(0, 0.12, 2)) @ slant
        for stroke in strokes
    ]


def doodles(per_word: int = PER_WORD) -> Iterator[Drawing]:
    rng = np.random.default_rng(0)
    for number in range(per_word):
        for word, strokes in shapes(rng).items():
            yield drawing_of(word, f"{DOODLE_ID}{word}-{number}", join_strokes(fit_canvas(wobble(strokes, rng))))
