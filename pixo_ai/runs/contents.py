"""The tables and figures that a run folder can give, by name."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pixo_ai.core.metrics import METRICS, read_metrics
from pixo_ai.core.tables import latex_table
from pixo_ai.drawings.doors import door_letters
from pixo_ai.eyes.deck import Deck
from pixo_ai.reports import hand_report
from pixo_ai.reports.eyes_tables import EYES_TABLES
from pixo_ai.reports.pages import Cells
from pixo_ai.tasks.board.tournament.results import Row
from pixo_ai.tasks.board.views import tables
from pixo_ai.tasks.reveal import tables as solo_tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

GAMES, VIEWS, DECK, EPISODES = "games.csv", "views.csv", "deck.safetensors", "episodes.csv"
TEXT_COLUMNS = ("agent", "field", "privileged", "id", "word", "guess", "named_by")
DECK_FIGURES = (
    *("accuracy_by_doors", "lattice", "shapley", "word_by_quadrant"),
    *("easy_and_hard_words", "confusions", "reliability_diagrams"),
)


def _flat_matches(results: Row, key: str) -> list[Row]:
    return tables.flat_matches(results | {"matches": results[key]})


def _styles(results: Row) -> list[Row]:
    figures = ("agent", "field", *results["matches"][0]["style"])
    rows = tables.flat_matches(results)
    return [{key: value for key, value in row.items() if key.startswith(figures)} for row in rows]


def _views(results: Row) -> list[Row]:
    return [{"doors": int(view), "open": door_letters(int(view)), **row} for view, row in results["masks"].items()]


def _by_task(board: Callable[[Row], list[Any]], solo: Callable[[Row], list[Any]]) -> Callable[[Row], list[Any]]:
    return lambda results: (solo if "returns" in results else board)(results)


# For each table: the key of the results that it needs, and its rows of numbers.
RESULT_TABLES: dict[str, tuple[str, Callable[[Row], list[Row]]]] = {
    "matches": ("matches", lambda results: _flat_matches(results, "matches")),
    **{name: (name, itemgetter(name)) for name in ("returns", "curves", "looks", *EYES_TABLES)},
    "differences": ("differences", lambda results: results["differences"]),
    "styles": ("matches", _styles),
    **{name: (name, itemgetter(name)) for name in ("drawers", "held_out")},
    "seating": ("agents", lambda results: [{"agent": name, **row} for name, row in results["agents"].items()]),
    "splits": ("splits", _by_task(lambda results: _flat_matches(results, "splits"), itemgetter("splits"))),
    "views": ("masks", _views),
    "open_doors": ("open_doors", lambda results: results["open_doors"]),
    "shapley": ("shapley", lambda results: [{"door": door, **row} for door, row in results["shapley"].items()]),
    "samples": ("samples", lambda results: results["samples"]),
    "named_words": ("named_words", lambda results: results["named_words"]),
}
FILE_TABLES = {"games": GAMES, "episodes": EPISODES, "metrics": METRICS, "drawings": VIEWS}
# Those that the reports show, as text for a reader.
READABLE: dict[str, Callable[[Row], list[Cells]]] = {
    "matches": tables.matches,
    "returns": solo_tables.returns,
    "curves": solo_tables.curves,
    "differences": _by_task(tables.differences, solo_tables.differences),
    "styles": tables.styles,
    "drawers": tables.drawers,
    "held_out": tables.held_out,
    "seating": _by_task(tables.seating, solo_tables.seating),
    "splits": _by_task(partial(tables.matches, key="splits"), partial(solo_tables.returns, key="splits")),
    "views": tables.views,
    **EYES_TABLES,
    "samples": hand_report.sample_cells,
}


def latex_of(name: str, results: Row, rows: list[Row] | None = None) -> str:
    """A table as the report words it, or else its `rows` of numbers."""
    if name in READABLE:
        cells = READABLE[name](results)
    else:
        cells = [
            {key: f"{cell:.4g}" if isinstance(cell, float) else cell for key, cell in row.items()} for row in rows or ()
        ]
    if "matches" in results:
        caption = f"One agent against {results['matches'][0]['players'] - 1} copies of the field."
    elif "returns" in results:
        caption = f"One drawing, with pattern={results['returns'][0]['pattern']}."
    elif "samples" in results:
        caption = f"A hand's generated drawings, beside the data's in {results['split']}."
    else:
        caption = f"The eyes on {results['split']}, among {results['words']} words."
    return latex_table(list(cells[0]), [list(row.values()) for row in cells], caption)


def figures_of(folder: Path, results: Row, deck: Callable[[], Deck]) -> dict[str, Callable[[], "Figure"]]:
    """How to draw each. Matplotlib is loaded only for one that is drawn."""

    def plot(name: str, *arguments: Callable[[], Any], **options: Any) -> Callable[[], "Figure"]:
        def draw() -> "Figure":
            plots = import_module("pixo_ai.plots")

            return getattr(plots, name)(*(argument() for argument in arguments), **options)

        return draw

    figures = {}
    if "matches" in results:
        names = ["win_rates", "win_matrix", "playing_styles"] + ["paired_differences"] * bool(results["differences"])
        names += ["drawers"] * ("drawers" in results)
        figures = {name: plot(name, lambda: results) for name in names}
    if "returns" in results:
        figures = {name: plot(name, lambda: results) for name in ("accuracy_curves", "where_agents_look")}
    if "masks" in results:
        figures = {name: plot(name, deck) for name in DECK_FIGURES}
    if "uncovered" in results:
        figures["accuracy_by_share"] = plot("accuracy_by_share", lambda: results)
    if (folder / METRICS).exists():
        curve = read_metrics(folder)
        columns = dict.fromkeys(key for row in curve for key in row if key != "training_win_rate")
        keys = [key for key in columns if key.endswith(("_win_rate", "_top1"))]
        what = "Games won, in a short match" if "matches" in results else "Top-1, all doors open"
        if "returns" in results:
            keys, what = [key for key in columns if key.endswith("_return") and key != "episode_return"], "Mean return"
        if "samples" in results:
            keys, what = [key for key in hand_report.LOSSES if key in columns], hand_report.LOSS_LABEL
        figures["learning_curves"] = plot("learning_curves", lambda: {folder.name: [curve]}, keys=keys, what=what)
    return figures
