"""`pixo report`."""

from argparse import Namespace
from pathlib import Path

from pixo_ai.cli.terminal import say, show_table
from pixo_ai.core.errors import PixoError
from pixo_ai.core.metrics import METRICS, read_metrics
from pixo_ai.core.run_folders import (
    CONFIG,
    MANIFEST,
    REPORT,
    RESULTS,
    check_unused,
    new_folder,
    read_manifest,
    read_results,
    why_unfinished,
    write_json,
)
from pixo_ai.core.shell import command_line
from pixo_ai.core.tables import write_csv
from pixo_ai.play.merging import merge_people, people_lead
from pixo_ai.play.reports.reveal import merge_solo_studies
from pixo_ai.play.studies.reveal_files import REVEAL_SUFFIX
from pixo_ai.runs.compose import flatten
from pixo_ai.runs.config import read_config
from pixo_ai.tasks.board.tournament.results import Row


def found_in(folders: list[Path], pattern: str) -> list[Path]:
    found = (path for folder in folders for path in (sorted(folder.rglob(pattern)) if folder.is_dir() else [folder]))
    return list(
        {path.resolve(): path for path in found if path.match(pattern) and not path.name.startswith(".")}.values()
    )


def lead_of(results: Row) -> str:
    if results.get("turnout") or (results.get("players") and not (results.get("pooled") or results.get("returns"))):
        return people_lead(results)
    return results.get("lead", "")


def left_out(folders: list[Path], homes: list[Path], loose: list[Path]) -> list[str]:
    """A caveat for each run or folder that the report does not show."""
    caveats = [f"{home} {why_unfinished(home)}, and is left out." for home in homes if not (home / RESULTS).exists()]
    for name, missing in ((MANIFEST, CONFIG), (CONFIG, MANIFEST)):
        beside = [path.parent for path in found_in(folders, name) if (path.parent / RESULTS).exists()]
        caveats += [f"{home} has no {missing}, and is left out." for home in beside if not (home / missing).exists()]
    used = [path.resolve() for path in (*homes, *loose)]
    empty = [folder for folder in folders if not any(path.is_relative_to(folder.resolve()) for path in used)]
    return caveats + [f"{folder} holds no whole run, game or study." for folder in empty]


def report(options: Namespace) -> None:
    from pixo_ai.reports.grouping import FinishedRun
    from pixo_ai.reports.merging import merge_runs
    from pixo_ai.reports.pages import Report

    for folder in options.folders:
        if not folder.exists():
            raise PixoError(f"there is no folder {folder}. Give run folders, a sweep's, or that of `pixo play`.")
    if options.out:
        check_unused(options.out)
    homes = [path.parent for path in found_in(options.folders, MANIFEST) if (path.parent / CONFIG).exists()]
    runs = [
        FinishedRun(
            str(home),
            flatten(read_config(home)),
            read_manifest(home),
            read_results(home),
            read_metrics(home) if (home / METRICS).exists() else (),
        )
        for home in homes
        if (home / RESULTS).exists()
    ]
    try:
        results, sections, caveats = merge_runs(runs)
    except (KeyError, TypeError, ValueError, IndexError, AttributeError, StopIteration) as error:
        raise PixoError(
            f"a run's {RESULTS}, {MANIFEST} or {CONFIG} was edited or damaged ({error!r}). Report the runs "
            "one by one to find it."
        ) from None
    loose = [path for path in found_in(options.folders, "*.jsonl") if path.parent.parent not in homes]
    caveats += left_out(options.folders, homes, loose)
    alone = [path for path in loose if path.name.endswith(REVEAL_SUFFIX)]
    people_results, people_sections, people_caveats = merge_people([path for path in loose if path not in alone])
    solo_results, solo_sections, solo_caveats, solo_lead = merge_solo_studies(alone)
    people_results |= solo_results
    results |= people_results
    sections, caveats = sections + people_sections + solo_sections, caveats + people_caveats + solo_caveats
    lead = f"{lead_of(results)} {solo_lead}".strip()
    if not sections:
        raise PixoError(
            f"found no finished run, game or study in {', '.join(map(str, options.folders))}. Check the folders."
        )
    folder = new_folder("report", options.out)
    recipe = [
        command_line("report", *map(str, options.folders)),
        "\n".join(f"{run.name}: {run.manifest.get('command')}" for run in runs),
    ]
    Report("PIXO report", lead, sections, caveats, list(filter(None, recipe))).write(folder / REPORT)
    write_json(folder / RESULTS, results | {"lead": lead, "caveats": caveats})
    for key in ("pooled", "pooled_returns", *people_results):
        if results.get(key):
            write_csv(folder / f"{key}.csv", results[key])
    show_table(sections[0].table)
    say("\n".join([*(f"note: {caveat}" for caveat in caveats), lead, f"Report: {folder / REPORT}"]))
