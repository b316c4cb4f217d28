"""Plots of how agents draw."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from pixo_ai.core.errors import PixoError, check_integer
from pixo_ai.drawings.doors import DOORS
from pixo_ai.drawings.source import generated_kind
from pixo_ai.harness.results import Row, label
from pixo_ai.reports.pages import short
from pixo_ai.reports.style import COLOURS, GREY, in_percent, panels, styled
from pixo_ai.tasks.board.game.record import Line
from pixo_ai.tasks.board.views.board import sheet_of
from pixo_ai.tasks.board.views.replay_drafts import drafts_of, hands_drawings

MOST_DRAWERS = 24


@styled
def drawers(results: Row) -> Figure:
    """How many doors were open when each agent's drawings were guessed, in its first match.

    Args:
        results: What `Tournament.results()` or a run's `results` gives.
    """
    if "drawers" not in results:
        raise PixoError("these results were stored before drawings were counted. Play the matches again.")
    firsts: dict[str, Row] = {}
    for row in results["drawers"]:
        firsts.setdefault(row["agent"], row)
    rows = list(firsts.values())[:MOST_DRAWERS]
    figure, axes = panels("When each agent's drawings were guessed, in its first match", 6.4, 1.6 + 0.3 * len(rows))
    shares = np.array([row["guessed"] for row in rows])
    for doors in range(DOORS + 1):
        colour = colormaps["cividis"](doors / DOORS)
        axes.barh(range(len(rows)), shares[:, doors], left=shares[:, :doors].sum(1), color=colour, label=str(doors))
    axes.set_yticks(range(len(rows)), [short(label(results, row["agent"])) for row in rows])
    axes.set(xlim=(0, 1), xlabel="Share of its drawings; the rest were never guessed")
    axes.invert_yaxis()
    in_percent(axes.xaxis)
    figure.legend(title="Doors open", loc="outside right center")
    return figure


@styled
def drafts(record: Sequence[Line], most: int = 6) -> Figure:
    """The drafts that a hand offered in one game, a row for each box that was filled, with the chosen one framed.

    Args:
        record: A game's events, such as `env.unwrapped.record()` or `tournament.matches[0].outcomes.records[0]`.
        most: How many fills to show.

    Example:
        >>> match = pixo_ai.compare("tactician@hand=learned@drafts=8", "tactician", games=4, records=1).matches[0]
        >>> pixo_ai.plots.drafts(match.outcomes.records[0])
    """
    points = hands_drawings(record)
    fills = [line for line in record if drafts_of(line) and all(key in points for key in drafts_of(line))]
    if not (fills := fills[: check_integer("most", most, 1, 40)]):
        raise PixoError('this record holds no strokes of drafts. Give a seat a hand, as in hand="learned", drafts=8.')
    columns = max(len(line["drafts"]) for line in fills)
    kind = generated_kind(key_id for _, key_id in points)
    title = "Drafts, and the one that was chosen" + (f"\nThe drawings are {kind}" if kind else "")
    figure, grid = panels(
        title, max(0.85 * columns + 0.4, 4), 0.85 * len(fills) + 0.6, len(fills), columns, squeeze=False
    )
    for line, row in zip(fills, grid, strict=True):
        for axes in row[len(line["drafts"]) :]:
            axes.set_axis_off()
        for place, (axes, key) in enumerate(zip(row, drafts_of(line), strict=False)):
            is_chosen = place == line["drafts"].index(line["drawing"])
            axes.imshow(sheet_of(points[key]), cmap="gray", vmin=0, vmax=255)
            axes.set(xticks=[], yticks=[])
            axes.spines[:].set(visible=True, color=COLOURS[1] if is_chosen else GREY, linewidth=3 if is_chosen else 0.5)
        row[0].set_ylabel(short(line["word"], 14), fontsize=8)
    return figure
