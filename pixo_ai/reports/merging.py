"""One report from many run folders: a sweep's seeds are pooled, and all else stands side by side."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from pixo_ai.core.errors import some
from pixo_ai.core.parts import CLASS_NAME
from pixo_ai.harness.statistics import across_seeds, interquartile_mean
from pixo_ai.reports import eyes_tables
from pixo_ai.reports.choosing import Candidate, choose
from pixo_ai.reports.grouping import UNSET, FinishedRun, Group, grouped, varying
from pixo_ai.reports.hand_report import merged_hands
from pixo_ai.reports.pages import Cells, Section
from pixo_ai.tasks.board.tournament.results import Row, interval, label, leading_match, truncation
from pixo_ai.tasks.board.views import match_plots, tables
from pixo_ai.tasks.board.views.reporter import CONDITIONAL, reveal_lead, truncated_games
from pixo_ai.tasks.reveal.merging import merge_returns

ALL_FIELDS = "all its fields"
FEWEST_SEEDS = 3
ALONE = "Each run stands alone, and its intervals take the drawing as their unit."
POOLED = (
    "The mean over the seeds of runs that are otherwise alike, with Student's 95% t interval. For all of an agent's "
    "fields, each run's matches are averaged first. The interval covers deals and trainings, and is conditional on the "
    "deck. A single seed has none here: its interval over deals is under 'Each run'."
)


def pooled_row(group: Group, columns: list[int], field: str | None = None) -> Row:
    """The seeds of one match, or of the mean of several, which `field` then names."""
    results = group.runs[0].results
    first = results["matches"][columns[0]]
    rows = [run.results["matches"][column] for run in group.runs for column in columns]
    scores = np.reshape([row["win_rate"] for row in rows], (len(group.runs), len(columns)))
    mean, low, high = across_seeds(scores)
    if np.ptp(scores.mean(1)) < 1e-12:  # seeds that happen to agree are no proof that more games would
        low, high = (float(np.mean([row[end] for row in rows])) for end in ("low", "high"))
    has_interval = len(group.runs) > 1
    return {
        "group": group.name,
        "agent": label(results, first["agent"]),
        "field": field or label(results, first["field"]),
        "players": first["players"],
        "split": first["split"],
        "seeds": len(group.runs),
        "games": sum(row["games"] for row in rows),
        "truncated": sum(row["truncated"] for row in rows),
        "privileged": any(row["privileged"] for row in rows),
        "mean": mean,
        "low": low if has_interval else None,
        "high": high if has_interval else None,
        "iqm": float(interquartile_mean(scores.ravel())),
    }


def pooled_rows(group: Group) -> tuple[list[Row], list[Row]]:
    """A row for each match, and one for each agent that met several fields."""
    matches = group.runs[0].results["matches"]
    columns: dict[str, list[int]] = {}
    for column, match in enumerate(matches):
        columns.setdefault(match["agent"], []).append(column)
    overall = [pooled_row(group, own, ALL_FIELDS) for own in columns.values() if len(own) > 1]
    return [pooled_row(group, [column]) for column in range(len(matches))], overall


def pooled_cells(row: Row) -> Cells:
    return {
        "Group": row["group"],
        "Agent": row["agent"],
        "Field": row["field"],
        "Seeds": str(row["seeds"]),
        "Mean wins (95% interval)": interval(row, "mean") if row["seeds"] > 1 else f"{row['mean']:.1%}",
        "Truncated": f"{row['truncated']:,}",
        "Split": row["split"],
    }


def pooled_lead(groups: Sequence[Group]) -> str:
    """The result of the group that does best on `play_val`, for its table's size. Trainings go before tournaments."""
    trained = [group for group in groups if "training" in group.runs[0].results]
    led = [(group, leading_match(pooled_rows(group)[0], bool(trained), "mean")) for group in trained or groups]
    led = [(group, row) for group, row in led if not row["privileged"]] or led
    rows, candidates = [row for _, row in led], []
    for group, row in led:
        validation = group.validation("win_rate")
        validation = None if validation is None else validation * row["players"]
        candidates.append(Candidate(row["mean"] * row["players"], row["split"], validation))
    place, how = choose(candidates, "groups")
    best = rows[place]
    rate = interval(best, "mean") if best["seeds"] > 1 else f"{best['mean']:.1%}"
    seeds = f"as the mean of {best['seeds']} seeds" if best["seeds"] > 1 else "with a single seed"
    lead = (
        f"In {best['group']}, {best['agent']} wins {rate} against {best['players'] - 1} \N{MULTIPLICATION SIGN} "
        f"{best['field']} on {best['split']}, {seeds}; a fair share is {1 / best['players']:.1%}."
    )
    if len(rows) > 1:
        is_one_match = len({(row["field"], row["players"], row["split"]) for row in rows}) == 1
        lead += f" {how}." if is_one_match else f" {how}; their matches differ."
    every_match = [row for group in groups for run in group.runs for row in run.results["matches"]]
    return lead + truncated_games(best, every_match)


def curve_plots(groups: Sequence[Group]) -> list[Figure]:
    """By steps, and by processor time, of the groups whose runs all recorded it."""
    figures = []
    for against in match_plots.AXIS_NAMES:
        needed = {against, "play_val_win_rate"}
        curves = {
            group.name: [run.curve for run in group.runs]
            for group in groups
            if all(any(needed <= row.keys() for row in run.curve) for run in group.runs)
        }
        if curves:
            figures.append(match_plots.learning_curves(curves, what="Games won on play_val", against=against))
    return figures


def groups_section(groups: Sequence[Group]) -> Section:
    table = [
        {"Setting": key, **{group.name: group.settings.get(key, UNSET) for group in groups}} for key in varying(groups)
    ]
    return Section("What sets the groups apart", "A group's name gives only enough to tell it from the others.", table)


def pooling_caveats(groups: Sequence[Group]) -> list[str]:
    caveats = []
    if few := [group.name for group in groups if 1 < len(group.runs) < FEWEST_SEEDS]:
        caveats.append(f"two seeds give a very wide interval, and cannot show a stray run: {some(few)}.")
    for group in groups:
        agents = group.runs[0].results["agents"]
        own = [name for name in agents if CLASS_NAME.match(name)]
        if own and len(group.runs) > 1 and not all("parts" in run.manifest for run in group.runs):
            caveats.append(
                f"the runs of {group.name} hold no hash of the source of {some(own)}, so an edit between their "
                "seeds would go unseen."
            )
    return caveats


def merge_matches(runs: Sequence[FinishedRun]) -> tuple[Row, list[Section], list[str]]:
    groups, caveats = grouped(runs)
    pooled = [row for group in groups for rows in pooled_rows(group) for row in rows]
    group_of = {run.name: group.name for group in groups for run in group.runs}
    each = [
        {"Run": run.name, "Group": group_of.get(run.name, "a repeat"), "Seed": str(run.config["seed"]), **cells}
        for run in runs
        for cells in tables.matches(run.results)
    ]
    sections = [Section("Over seeds", POOLED, [pooled_cells(row) for row in pooled], curve_plots(groups))]
    sections += [groups_section(groups)] if varying(groups) else []
    sections.append(Section("Each run", CONDITIONAL, each))
    results = {
        "lead": pooled_lead(groups),
        "matches": [{"run": run.name, **row} for run in runs for row in run.results["matches"]],
        "pooled": pooled,
        "groups": {group.name: [run.name for run in group.runs] for group in groups},
    }
    return results, sections, caveats + pooling_caveats(groups) + truncation(pooled)


def _eyes_validation(run: FinishedRun) -> float | None:
    return run.curve[-1].get("eyes_val_top1") if run.curve else None


def merge_eyes(runs: Sequence[FinishedRun]) -> tuple[str, Section]:
    candidates = [
        Candidate(run.results["masks"]["15"]["top1"], run.results["split"], _eyes_validation(run)) for run in runs
    ]
    place, how = choose(candidates, "runs", "eyes_val")
    best = runs[place]
    lead = f"{best.name}: {reveal_lead(best.results)}"
    if len(runs) > 1:
        kinds = {(run.manifest["hashes"].get("data"), run.results["split"], run.results["words"]) for run in runs}
        lead += f" {how}." if len(kinds) == 1 else f" {how}; their drawings or words differ."
    table = [
        {"Run": run.name, "Split": run.results["split"], **cells} for run in runs for cells in tables.views(run.results)
    ]
    return lead, Section("Eyes", ALONE, table)


def merge_runs(runs: Sequence[FinishedRun]) -> tuple[Row, list[Section], list[str]]:
    """The merged results, their sections, and caveats. `results["lead"]` sums them up in a sentence or two."""
    played = [run for run in runs if "matches" in run.results]
    seen = [run for run in runs if "masks" in run.results]
    results, sections, caveats = merge_matches(played) if played else ({"matches": [], "pooled": []}, [], [])
    if alone := [run for run in runs if "returns" in run.results]:
        groups, notes = grouped(alone)
        returns, own_sections = merge_returns(groups)
        results = returns | results
        sections += own_sections + ([groups_section(groups)] if varying(groups) else [])
        caveats += notes + pooling_caveats(groups)
    if seen:
        lead, section = merge_eyes(seen)
        results.setdefault("lead", lead)
        sections.append(section)
    if compared := [run for run in runs if "uncovered" in run.results]:
        table = [{"Run": run.name, **cells} for run in compared for cells in eyes_tables.uncovered(run.results)]
        results.setdefault("lead", f"{compared[0].name}: {eyes_tables.eyes_lead(compared[0].results)}")
        sections.append(Section("Eyes, by the share uncovered", ALONE, table))
    if hands := {run.name: run.results for run in runs if "samples" in run.results}:
        lead, section = merged_hands(hands)
        results.setdefault("lead", lead)
        sections.append(section)
    others = [run for run in runs if not run.results.keys() & {"matches", "masks", "returns", "uncovered", "samples"}]
    caveats += [f"{run.name} holds no results that a report can merge, and is left out." for run in others]
    own = [caveat for run in runs for caveat in run.results["caveats"]]
    return results, sections, list(dict.fromkeys(own + caveats))
