"""One report from many run folders: a sweep's seeds are pooled, and all else stands side by side."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pixo_ai.arena.results import Row, interval, label
from pixo_ai.arena.statistics import across_seeds
from pixo_ai.views import match_plots, tables
from pixo_ai.views.match_plots import Curve
from pixo_ai.views.pages import Section
from pixo_ai.views.reports import CONDITIONAL

INCIDENTAL = ("seed", "out", "resume", "workers", "ray", "threads", "checkpoint_seconds", "records")
FEW_SEEDS = 5
POOLED = (
    "The interquartile mean (IQM) over the seeds of runs that are otherwise alike, with a 95% interval from "
    "a bootstrap "
    "that resamples the runs within each match. It is conditional on the deck."
)


@dataclass
class FinishedRun:
    name: str
    config: dict[str, Any]  # flat
    manifest: Row
    results: Row
    curve: Curve


def grouped(runs: Sequence[FinishedRun]) -> dict[str, list[FinishedRun]]:
    """By what sets them apart, other than the seed. Two runs with one seed are one sample, and count once."""
    keys = [key for key in dict.fromkeys(key for run in runs for key in run.config) if key not in INCIDENTAL]
    varied = [key for key in keys if len({repr(run.config[key]) for run in runs if key in run.config}) > 1]
    groups: dict[str, dict[Any, FinishedRun]] = defaultdict(dict)
    for run in runs:
        name = " ".join(f"{key}={run.config[key]}" for key in varied if key in run.config) or run.config["name"]
        # The same config can meet other eyes or drawings, if their files were changed in between.
        others = list(
            dict.fromkeys(
                repr(other.manifest["hashes"])
                for other in runs
                if all(other.config.get(key) == run.config.get(key) for key in keys)
            )
        )
        is_split = len(others) > 1 and run.config["name"] != "eyes"
        name += f" (inputs {others.index(repr(run.manifest['hashes'])) + 1})" * is_split
        groups[name].setdefault(run.config["seed"], run)
    return {name: list(by_seed.values()) for name, by_seed in groups.items()}


def pooled_rows(name: str, runs: Sequence[FinishedRun]) -> list[Row]:
    results = runs[0].results
    scores = np.array([[row["win_rate"] for row in run.results["matches"]] for run in runs])
    columns = {(row["agent"], row["field"]): [column] for column, row in enumerate(results["matches"])}
    for agent in dict.fromkeys(agent for agent, _ in columns):
        if len(own := [column for column, row in enumerate(results["matches"]) if row["agent"] == agent]) > 1:
            columns[agent, "all its fields"] = own
    rows = []
    for (agent, field), chosen in columns.items():
        value, low, high = across_seeds(scores[:, chosen])
        span = {"low": low, "high": high} if len(runs) > 1 else {"low": None, "high": None}
        rows.append(
            {
                "group": name,
                "agent": label(results, agent),
                "field": label(results, field),
                "seeds": len(runs),
                "iqm": value,
                **span,
            }
        )
    return rows


def merge_runs(runs: Sequence[FinishedRun]) -> tuple[Row, list[Section], list[str]]:
    """The merged results, their sections, and caveats."""
    played = [run for run in runs if "matches" in run.results]
    groups = grouped(played)
    pooled = [row for name, group in groups.items() for row in pooled_rows(name, group)]
    sections, caveats = [], list(dict.fromkeys(note for run in runs for note in run.results["caveats"]))
    if pooled:
        table = [
            {
                "Runs": row["group"],
                "Agent": row["agent"],
                "Field": row["field"],
                "Seeds": str(row["seeds"]),
                "IQM (95% interval)": interval(row, "iqm") if row["seeds"] > 1 else f"{row['iqm']:.1%}",
            }
            for row in pooled
        ]
        curves = {name: [run.curve for run in group] for name, group in groups.items() if group[0].curve}
        figures = (
            [match_plots.learning_curves(curves, ["play_val_win_rate"], "Games won on play_val")] if curves else []
        )
        each = [{"Run": run.name, **cells} for run in played for cells in tables.matches(run.results)]
        sections += [Section("Over seeds", POOLED, table, figures), Section("Each run", CONDITIONAL, each)]
        if any(1 < len(group) < FEW_SEEDS for group in groups.values()):
            caveats.append(f"with fewer than {FEW_SEEDS} seeds, a bootstrap interval is much too narrow.")
        if sum(map(len, groups.values())) < len(played):
            caveats.append("runs with the same config and seed are pooled as one.")
    if seen := [run for run in runs if "masks" in run.results]:
        table = [
            {"Run": run.name, "Split": run.results["split"], **cells}
            for run in seen
            for cells in tables.views(run.results)[::-1]
        ]
        sections.append(Section("Eyes", table=table))
    matches = [{"run": run.name, **row} for run in played for row in run.results["matches"]]
    return {"matches": matches, "pooled": pooled}, sections, caveats
