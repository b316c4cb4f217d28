"""What every comparison gives, and the words for its figures."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pixo_ai.core.errors import PixoError
from pixo_ai.core.intervals import Estimate
from pixo_ai.core.tables import write_csv
from pixo_ai.harness.language.transcripts import Talk, replaced_caveats

if TYPE_CHECKING:
    import pandas

Row = dict[str, Any]
COMPARISON, TRAINING, EYES, HAND = "comparison", "training", "eyes", "hand"  # the kinds of run
SCORE = "score"
PRIVILEGED = " (privileged)"
EPISODES, DECISIONS, TRANSCRIPTS = "episodes.csv", "decisions.csv", "transcripts.csv"
RECORDS = "games"  # the folder of a run that holds them


class Sample(NamedTuple):
    """What one agent scored in each episode of a comparison, for a suite to sum up.

    Args:
        values: One for each episode.
        units: Each one's deal or drawing. Episodes with the same one share their luck, in any comparison of the task.
        bounds: The least and the most that a value can be, if that is known.
        measure: What the mean of the values is.
        chance_level: The mean of an agent that is as good as its opponents.
    """

    values: np.ndarray
    units: np.ndarray
    bounds: tuple[float, float] | None
    measure: str = "return"
    chance_level: float | None = None


class Comparison:
    """What `compare` returns. Print it for its leading figures."""

    def results(self) -> Row:
        """All the figures, as `results.json` holds them. They name their `kind` and their `task`."""
        raise NotImplementedError

    def scores(self) -> list[Row]:
        """The rows of the results' main table."""
        raise NotImplementedError

    def sample(self, agent: str) -> Sample:
        """What one agent scored in each episode, for a suite.

        Args:
            agent: Its name.
        """
        raise NotImplementedError

    def write(self, folder: Path) -> None:
        # The files that hold single games, episodes and decisions. A subclass adds its own.
        rows = self.decision_rows()
        if first := next(rows, None):
            write_csv(folder / DECISIONS, chain([first], rows), list(first))
        if said := [row for talk in self.talks() for row in talk.rows()]:
            write_csv(folder / TRANSCRIPTS, said)
        for talk in self.talks():
            talk.write(folder / RECORDS)

    def talks(self) -> Iterator[Talk]:
        return iter(())

    def calls(self) -> list[Row]:
        """For each agent that kept transcripts: its decisions, calls, tokens and faults. A run's table "calls"."""
        return [row for talk in self.talks() for row in talk.totals()]

    def with_calls(self, results: Row) -> Row:
        # Its results, and what they must add if any agent kept transcripts.
        calls = self.calls()
        return results | {"calls": calls, "caveats": results["caveats"] + replaced_caveats(calls)} if calls else results

    def decision_rows(self) -> Iterator[Row]:
        return iter(())

    def decisions(self) -> "pandas.DataFrame":
        """With `decisions=N`, a row for each decision that an agent made in its first N games.

        `docs/decisions.md` gives the columns. A run has the same as its table "decisions".
        """
        import pandas

        table = pandas.DataFrame(self.decision_rows())
        if table.empty:
            raise PixoError("no decisions were kept. Ask for those of some games, as in compare(..., decisions=100).")
        return table.astype({name: float for name in table if table[name].isna().all()})


def with_interval(name: str, estimate: Estimate | None) -> Row:
    """The columns `NAME`, `NAME_low` and `NAME_high`."""
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate or (None,) * 3, strict=True))


def difference_columns(estimate: Estimate, p_value: float) -> Row:
    return dict(zip(("difference", "low", "high", "p_value"), (*estimate, p_value), strict=True))


def in_file_name(name: str) -> str:
    """An agent's or a field's name, as the file of a record has it."""
    return re.sub(r"\W+", "_", name)[-40:]


def label(results: Row, name: str) -> str:
    """An agent's name, marked if it was shown what is hidden."""
    return name + PRIVILEGED if results.get("agents", {}).get(name, {}).get("privileged") else name


def interval(row: Row, key: str = "win_rate") -> str:
    """A share in percent, or a difference in points, with its interval."""
    if key == "difference":
        return f"{100 * row[key]:+.1f} ({100 * row['low']:+.1f} to {100 * row['high']:+.1f})"
    return f"{row[key]:.1%} ({100 * row['low']:.1f} to {100 * row['high']:.1f})"


def return_interval(row: Row, key: str = "mean_return") -> str:
    """With three decimals, or more for a task whose returns are small."""
    sign = "+" if key == "difference" else ""
    is_tiny = 0 < max(abs(row["low"]), abs(row["high"])) < 1e-3
    style = sign + (".3g" if is_tiny else ".3f")
    return f"{row[key]:{style}} ({row['low']:{style}} to {row['high']:{style}})"


def two_decimals(row: Row, key: str) -> str:
    """A figure of about the size of 1, such as a rating, with its interval."""
    style = "+.2f" if key == "difference" else ".2f"
    return f"{row[key]:{style}} ({row['low']:{style}} to {row['high']:{style}})"


def p_text(p_value: float) -> str:
    return "< 0.001" if p_value < 0.001 else f"{p_value:.3f}"
