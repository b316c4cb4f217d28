"""The report of `experiment=hand`."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from pixo_ai.drawings.drawing import strokes_of
from pixo_ai.drawings.render import CANVAS
from pixo_ai.reports.pages import Cells, Report, Section

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Results = Mapping[str, Any]
MEASURES = {
    "named": "Named, with all doors open",
    "variety": "Distance between two drawings of a word",
    "nearest": "Distance to the nearest training drawing",
}
METHOD = (
    "The hand draws each word as often as the split has it, and no eyes choose among its samples. The distance between "
    "two drawings is how far the ink of each lies from that of the other, on average, as a share of the sheet's side. "
    "The nearest training drawing is sought within the word; a hand that copied would be much nearer than the data. "
    "The intervals resample words, and are conditional on this hand and these eyes."
)
LOSSES, LOSS_LABEL = ("eyes_train_loss", "eyes_val_loss"), "Loss, in nats for a point"
SHEET_WORDS, SHEET_SAMPLES = 24, 4


def hand_lead(results: Results) -> str:
    count = f"{results['drawings']:,} generated drawings of {results['words']} words"
    if not results["named"]:
        return f"The hand made {count}, none of which {results['eyes']} knows."
    hand, data = results["named"]["hand"], results["named"]["data"]
    return (
        f"Of {count}, {results['eyes']} names {hand['value']:.1%} ({hand['low']:.1%} to {hand['high']:.1%}); of the "
        f"data's in {results['split']}, {data['value']:.1%}."
    )


def sample_cells(results: Results) -> list[Cells]:
    return [
        {
            "Measure": MEASURES[row["measure"]],
            "The hand": f"{row['hand']:.2%}",
            "The data": f"{row['data']:.2%}",
            "Ratio (95% interval)": ("" if row["ratio"] is None else f"{row['ratio']:.2f}")
            + ("" if row["low"] is None else f" ({row['low']:.2f} to {row['high']:.2f})"),
        }
        for row in results["samples"]
    ]


def sheet_of_samples(samples: Mapping[str, Sequence[np.ndarray]]) -> "Figure":
    """The first samples of words that are spread evenly through the alphabet."""
    from pixo_ai.reports.style import panels, short, styled

    words = list(samples)[:: -(-len(samples) // SHEET_WORDS)]
    columns = min(len(words), 3)
    rows, step = -(-len(words) // columns), 1.15 * CANVAS

    @styled
    def plot() -> "Figure":
        figure, grid = panels("Generated drawings, as they came", 3.2 * columns, 0.4 + 1.05 * rows, rows, columns)
        for axes in np.ravel(grid):
            axes.set(xlim=(-10, SHEET_SAMPLES * step), ylim=(CANVAS + 10, -10), aspect="equal")
            axes.set_axis_off()
        for axes, word in zip(np.ravel(grid), words, strict=False):
            axes.set_title(short(word), loc="left", pad=2)
            for place, points in enumerate(samples[word][:SHEET_SAMPLES]):
                for xs, ys in strokes_of(points):
                    dot = "." if len(xs) == 1 else ""
                    axes.plot(np.add(xs, place * step), ys, color="black", linewidth=1, marker=dot, markersize=1)
        return figure

    return plot()


def hand_report(results: Results, samples: Mapping[str, Sequence[np.ndarray]], curve: Sequence[Results]) -> Report:
    from pixo_ai.tasks.board.views.match_plots import learning_curves

    losses = learning_curves({"hand": [curve]}, [key for key in LOSSES if key in curve[-1]], LOSS_LABEL)
    sections = [
        Section("Samples", figures=[sheet_of_samples(samples)]),
        Section(f"Beside the data's drawings in {results['split']}", METHOD, sample_cells(results)),
        Section("Training", "If the two losses part widely, the hand is memorising its drawings.", figures=[losses]),
    ]
    return Report("PIXO hand", hand_lead(results), sections, results["caveats"])


def merged_hands(runs: Mapping[str, Results]) -> tuple[str, Section]:
    """The lead and the section of `pixo report`, for runs by their names."""
    table = [
        {"Run": name, "Split": results["split"], **cells}
        for name, results in runs.items()
        for cells in sample_cells(results)
    ]
    return f"{len(runs)} trained hand{'s' * (len(runs) > 1)}, each measured alone.", Section("Hands", METHOD, table)
