"""`pixo report`."""

from argparse import Namespace
from pathlib import Path

from pixo_ai.cli.terminal import say, show_table
from pixo_ai.core.errors import PixoError
from pixo_ai.core.run_folders import (
    CONFIG,
    MANIFEST,
    REPORT,
    RESULTS,
    check_unused,
    new_folder,
    why_unfinished,
    write_json,
)
from pixo_ai.core.shell import command_line
from pixo_ai.core.tables import write_csv
from pixo_ai.play.merging import merge_people
from pixo_ai.reports.pages import Report
from pixo_ai.runs.reporting import finished_run, merge_runs


def found_in(folders: list[Path], pattern: str) -> list[Path]:
    found = (path for folder in folders for path in (sorted(folder.rglob(pattern)) if folder.is_dir() else [folder]))
    return list(
        {path.resolve(): path for path in found if path.match(pattern) and not path.name.startswith(".")}.values()
    )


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
    for folder in options.folders:
        if not folder.exists():
            raise PixoError(f"there is no folder {folder}. Give run folders, a sweep's, or that of `pixo play`.")
    if options.out:
        check_unused(options.out)
    homes = [path.parent for path in found_in(options.folders, MANIFEST) if (path.parent / CONFIG).exists()]
    runs = [finished_run(home) for home in homes if (home / RESULTS).exists()]
    try:
        merged = merge_runs(runs)
    except PixoError:
        raise
    except (KeyError, TypeError, ValueError, IndexError, AttributeError, StopIteration) as error:
        raise PixoError(
            f"a run's {RESULTS}, {MANIFEST} or {CONFIG} was edited or damaged ({error!r}). Report the runs "
            "one by one to find it."
        ) from None
    loose = [path for path in found_in(options.folders, "*.jsonl") if path.parent.parent not in homes]
    people = merge_people(loose)
    results = merged.results | people.results
    sections = merged.sections + people.sections
    caveats = merged.caveats + left_out(options.folders, homes, loose) + people.caveats
    lead = f"{merged.lead} {people.lead}".strip()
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
    write_json(folder / RESULTS, {"kind": "report", "task": None} | results | {"lead": lead, "caveats": caveats})
    for key in (*(key for key in merged.results if key.startswith("pooled")), *people.results):
        if results.get(key):
            write_csv(folder / f"{key}.csv", results[key])
    show_table(sections[0].table)
    say("\n".join([*(f"note: {caveat}" for caveat in caveats), lead, f"Report: {folder / REPORT}"]))
