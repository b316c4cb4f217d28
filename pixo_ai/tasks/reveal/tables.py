"""Results on single drawings as rows of text, for the terminal, the reports and LaTeX alike."""

from pixo_ai.harness.results import Row, interval, label, return_interval
from pixo_ai.reports.pages import Cells
from pixo_ai.tasks.reveal.results import terms
from pixo_ai.tasks.reveal.rules import REVEAL_SENSES, RevealSenses


def ends_of(row: Row, key: str) -> Row:
    """A figure that has an interval of its own, in the form that `interval` takes."""
    return {key: row[key], "difference": row[key], "low": row[f"{key}_low"], "high": row[f"{key}_high"]}


def chosen_by(row: Row) -> str:
    """Who named the words: the agent, or the eyes, through the action that says their best."""
    own = row["own_words"]
    if own is None:
        return "not recorded"
    if own in (0, 1):
        return "the agent" if own else "the eyes"
    return f"the agent in {own:.1%}, which named {row['own_accuracy']:.1%} of all; else the eyes"


def _figures(results: Row, row: Row) -> Cells:
    return {
        "Agent": label(results, row["agent"]),
        "Terms": terms(row),
        "Return (95% interval)": return_interval(row),
        "Named": interval(ends_of(row, "accuracy"), "accuracy"),
        "Words chosen by": chosen_by(row),
        "Uncovered": f"{row['opened']:.1%}",
    }


def return_cells(results: Row, row: Row) -> Cells:
    return _figures(results, row) | {"Drawings": f"{row['drawings']:,}", "Split": row["split"]}


def curves(results: Row) -> list[Cells]:
    return [
        _figures(results, row)
        | {"Points over fixed": "" if row["gained"] is None else interval(ends_of(row, "gained"), "difference")}
        | {"Saved at equal accuracy": "" if row["saved"] is None else interval(ends_of(row, "saved"), "saved")}
        for row in results["curves"]
    ]


def seating(results: Row) -> list[Cells]:
    shown = [sense for sense in REVEAL_SENSES if any(sense in seated for seated in results["agents"].values())]
    usual = RevealSenses()
    return [
        {"Agent": label(results, name)}
        | {sense.replace("_", " ").capitalize(): seated.get(sense, str(getattr(usual, sense))) for sense in shown}
        for name, seated in results["agents"].items()
    ]
