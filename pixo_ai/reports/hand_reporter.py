"""The report of `experiment=hand`."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from pixo_ai.drawings.drawing import strokes_of
from pixo_ai.drawings.render import CANVAS
from pixo_ai.harness.results import Row
from pixo_ai.reports.pages import Cells, Section
from pixo_ai.reports.reporter import Figures, Merged, Reporter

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
    named = next(row for row in results["samples"] if row["measure"] == "named")
    ratio = f" Their ratio is {_ratio(named)}." if named["ratio"] is not None else ""
    return (
        f"Of {count}, {results['eyes']} names {named['hand']:.1%}; of the data's in {results['split']}, "
        f"{named['data']:.1%}.{ratio}"
    )


def _ratio(row: Row) -> str:
    ratio = "" if row["ratio"] is None else f"{row['ratio']:.2f}"
    is_unknown = row["low"] == row["high"]  # resampling words that all agree shows no spread
    return ratio if is_unknown else f"{ratio} ({row['low']:.2f} to {row['high']:.2f})"


def sample_cells(results: Results) -> list[Cells]:
    return [
        {
            "Measure": MEASURES[row["measure"]],
            "The hand": f"{row['hand']:.2%}",
            "The data": f"{row['data']:.2%}",
            "Ratio (95% interval)": _ratio(row),
        }
        for row in results["samples"]
    ]


def sheet_of_samples(samples: Mapping[str, Sequence[np.ndarray]]) -> "Figure":
    """The first samples of words that are spread evenly through the alphabet."""
    from pixo_ai.reports.pages import short
    from pixo_ai.reports.style import panels, styled

    words = list(samples)[:: -(-len(samples) // SHEET_WORDS)]
    columns = min(len(words), 3)
    rows = -(-len(words) // columns)
    step = 1.15 * CANVAS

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


class HandReporter(Reporter):
    """The run adds a sheet of samples to its page, since its results do not hold them."""

    def title(self) -> str:
        return "PIXO hand"

    def lead(self) -> str:
        return hand_lead(self.results)

    def caption(self) -> str:
        return f"A hand's generated drawings, beside the data's in {self.results['split']}."

    def tables(self) -> dict[str, list[Row]]:
        return {name: self.results[name] for name in ("samples", "named_words")}

    def cells(self, name: str) -> list[Cells]:
        return sample_cells(self.results) if name == "samples" else super().cells(name)

    def shown(self) -> Sequence[str]:
        return ["samples"]

    def figures(self) -> Figures:
        from pixo_ai.reports.score_plots import learning_curves

        keys = [key for key in LOSSES if any(key in row for row in self.run.curve)]
        return {"learning_curves": partial(learning_curves, {"hand": [self.run.curve]}, keys, LOSS_LABEL)}

    def sections(self) -> list[Section]:
        losses = self.figures()["learning_curves"]()
        return [
            Section(f"Beside the data's drawings in {self.results['split']}", METHOD, self.cells("samples")),
            Section(
                "Training", "If the two losses part widely, the hand is memorising its drawings.", figures=[losses]
            ),
        ]

    def objective(self) -> float:
        """The log-likelihood of a point, so that more is better here too."""
        return -self.run.curve[-1].get("eyes_val_loss", float("nan"))

    @classmethod
    def merge(cls, reporters: Sequence["HandReporter"]) -> Merged:
        table = [
            {"Run": one.run.name, "Split": one.results["split"], **cells}
            for one in reporters
            for cells in one.cells("samples")
        ]
        hands = "1 trained hand" if len(reporters) == 1 else f"{len(reporters)} trained hands"
        return Merged(f"{hands}, each measured alone.", [Section("Hands", METHOD, table)])
