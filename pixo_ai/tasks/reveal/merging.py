"""Pool the seeds of runs of the task of one drawing."""

from collections.abc import Sequence

import numpy as np

from pixo_ai.harness.statistics import across_seeds
from pixo_ai.reports.choosing import Candidate, choose
from pixo_ai.reports.grouping import Group
from pixo_ai.reports.pages import Cells, Section
from pixo_ai.tasks.board.tournament.results import Row, label
from pixo_ai.tasks.reveal import tables as solo_tables
from pixo_ai.tasks.reveal.frontier import as_return, as_share
from pixo_ai.tasks.reveal.reporter import RETURNS, return_curves
from pixo_ai.tasks.reveal.results import leading_return, return_interval, terms

POOLED = (
    "The mean over the seeds of runs that are otherwise alike. Their drawings are the same or overlap, so Student's t "
    "interval over the seeds cannot cover other drawings. The 95% interval here adds a run's own reach over drawings "
    "to it, as the root of the sum of their squares. With a single seed it covers the drawings alone."
)


def _pooled_row(group: Group, rows: Sequence[Row]) -> Row:
    first, cost = rows[0], rows[0]["cost"]
    means = {key: float(np.mean([row[key] for row in rows])) for key in ("mean_return", "low", "high")}
    if len(rows) > 1:
        returns = np.array([row["mean_return"] for row in rows])
        mean, low, high = as_return(across_seeds(as_share(returns, cost).clip(0, 1)), cost)
        means["low"] = max(mean - float(np.hypot(mean - low, mean - means["low"])), -cost)
        means["high"] = min(mean + float(np.hypot(high - mean, means["high"] - mean)), 1.0)
    about = {key: first[key] for key in ("agent", "pattern", "cost", "budget", "split", "drawings", "privileged")}
    others: Row = {key: float(np.mean([row[key] for row in rows])) for key in ("accuracy", "opened")}
    is_recorded = all(row["own_words"] is not None for row in rows)
    for key in ("own_words", "own_accuracy"):
        others[key] = float(np.mean([row[key] for row in rows])) if is_recorded else None
    return {"group": group.name, **about, "seeds": len(rows), **means, **others}


def _pooled_rows(group: Group) -> list[Row]:
    return [_pooled_row(group, rows) for rows in zip(*(run.results["returns"] for run in group.runs), strict=True)]


def _cells(group: Group, row: Row) -> Cells:
    return {
        "Group": row["group"],
        "Agent": label(group.runs[0].results, row["agent"]),
        "Terms": f"{row['pattern']}, {terms(row)}",
        "Seeds": str(row["seeds"]),
        "Mean return (95% interval)": return_interval(row),
        "Named": f"{row['accuracy']:.1%}",
        "Words chosen by": solo_tables.chosen_by(row),
        "Uncovered": f"{row['opened']:.1%}",
        "Split": row["split"],
    }


def _lead(groups: Sequence[Group]) -> str:
    """Returns at other costs do not compare, so only the groups that share the first one's terms compete."""
    trained = [group for group in groups if "training" in group.runs[0].results]
    led = [(group, leading_return(_pooled_rows(group), bool(trained))) for group in trained or groups]
    first = led[0][1]
    alike = [one for one in led if all(one[1][key] == first[key] for key in ("pattern", "cost", "budget", "split"))]
    alike = [(group, row) for group, row in alike if not row["privileged"]] or alike
    candidates = [Candidate(row["mean_return"], row["split"], group.validation("mean_return")) for group, row in alike]
    place, how = choose(candidates, "groups on those terms")
    best = alike[place][1]
    seeds = f"as the mean of {best['seeds']} seeds" if best["seeds"] > 1 else "with a single seed"
    return (
        f"In {best['group']}, {best['agent']}{' (privileged)' * best['privileged']} returns {return_interval(best)} at "
        f"{terms(best)} with pattern={best['pattern']} on {best['split']}, {seeds}."
    ) + (f" {how}." if len(alike) > 1 else "")


def merge_returns(groups: Sequence[Group]) -> tuple[Row, list[Section]]:
    runs = [(group, run) for group in groups for run in group.runs]
    curves = {group.name: [run.curve for run in group.runs] for group in groups if group.runs[0].curve}
    figures = [return_curves(curves, ["play_val_return"], against) for against in ("step", "cpu_seconds") if curves]
    pooled = [_cells(group, row) for group in groups for row in _pooled_rows(group)]
    each = [
        {"Run": run.name, "Group": group.name, "Seed": str(run.config["seed"]), **cells}
        for group, run in runs
        for cells in solo_tables.returns(run.results)
    ]
    results = {
        "lead": _lead(groups),
        "returns": [{"run": run.name, **row} for _, run in runs for row in run.results["returns"]],
        "pooled_returns": [row for group in groups for row in _pooled_rows(group)],
    }
    return results, [Section("One drawing, over seeds", POOLED, pooled, figures), Section("Each run", RETURNS, each)]
