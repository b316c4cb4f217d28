"""`pixo replay` and `pixo report`."""

import shlex
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from pixo_ai.arena.results import Row, interval
from pixo_ai.cli.config import flatten, read_config
from pixo_ai.cli.terminal import say, show_table
from pixo_ai.game.checking import Record, check_record, read_record
from pixo_ai.sketches.reader import source_at
from pixo_ai.sketches.source import DOODLES, Source
from pixo_ai.store.errors import PixoError
from pixo_ai.store.metrics import METRICS, read_metrics
from pixo_ai.store.runs import CONFIG, MANIFEST, REPORT, RESULTS, check_unused, new_folder, read_json, write_json
from pixo_ai.store.tables import write_csv
from pixo_ai.views.replay import Replay, keys_of

STUDY_SUFFIX = ".study.jsonl"


def sources_near(record: Record) -> list[Source]:
    """Where a record's drawings are likely to be: beside a browser game, in its run's data, or among the doodles."""
    home, sources = record.path.absolute().parent.parent, []
    if (drawn := home / "drawings" / f"{record.path.stem}.ndjson").is_file():
        sources.append(source_at(drawn))
    if any(key_id.startswith("doodle-") for _, key_id in keys_of(record)):
        sources.append(Source(DOODLES))
    paths = []
    with suppress(PixoError, KeyError, TypeError):
        data = read_config(home)["data"]
        paths.append(data["path"])
        if data["name"] == "quickdraw":
            from pixo_ai.sketches.fetch import fetched_folder

            paths.append(str(fetched_folder()))
    return sources + [source_at(path) for path in paths if isinstance(path, str) and Path(path).exists()]


def replay(options: Namespace) -> None:
    record = read_record(options.record)
    check_record(record)
    page = options.out or record.path.with_suffix(".html")
    page = page / f"{record.path.stem}.html" if page.is_dir() else page
    gif = page.with_suffix(".gif") if options.gif is True else options.gif
    if any(path and path.resolve() == record.path.resolve() for path in (page, gif)):
        raise PixoError(f"that would write over the record {record.path}. Choose another --out.")
    shown = Replay(record, [*map(source_at, options.data), *sources_near(record)], options.eyes)
    shown.write_page(page)
    if gif:
        shown.write_gif(gif)
    ending = "" if record.is_finished else " It stops before the game's end."
    say(f"All {len(record.lines):,} lines keep the rules.{ending} Wrote {page}{f' and {gif}' if gif else ''}.")


def found_in(folders: list[Path], pattern: str) -> list[Path]:
    found = (path for folder in folders for path in (sorted(folder.rglob(pattern)) if folder.is_dir() else [folder]))
    return list(
        {path.resolve(): path for path in found if path.match(pattern) and not path.name.startswith(".")}.values()
    )


def lead_of(results: Row) -> str:
    if results.get("study"):
        people, eyes = results["study"][-2:]
        return (
            f"With {people['doors']} doors open, people name {interval(people, 'accuracy')} of the drawings, and "
            f"the eyes {interval(eyes, 'accuracy')}."
        )
    if results.get("pooled"):
        best = results["pooled"][0]
        rate = interval(best, "iqm") if best["seeds"] > 1 else f"{best['iqm']:.1%}"
        return (
            f"In {best['group']}, {best['agent']} wins {rate} against {best['field']}, as the interquartile mean "
            f"of {best['seeds']} seed(s)."
        )
    if results.get("players"):
        rates = [f"{row['player']} {row['right'] / row['guesses']:.0%}" for row in results["players"] if row["guesses"]]
        return f"Guesses that were right in the recorded games: {', '.join(rates) or 'none was made'}."
    return "The eyes of each run, under every set of doors."


def report(options: Namespace) -> None:
    from pixo_ai.views import people
    from pixo_ai.views.merging import FinishedRun, merge_runs
    from pixo_ai.views.pages import Report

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
            read_json(home / MANIFEST),
            read_json(home / RESULTS),
            read_metrics(home) if (home / METRICS).exists() else (),
        )
        for home in homes
        if (home / RESULTS).exists()
    ]
    try:
        results, sections, caveats = merge_runs(runs)
    except (KeyError, TypeError, ValueError, IndexError) as error:
        raise PixoError(
            f"a run's {RESULTS}, {MANIFEST} or {CONFIG} was edited or damaged ({error!r}). Report the runs "
            "one by one to find it."
        ) from None
    caveats += [f"{home} has not finished, and is left out." for home in homes if not (home / RESULTS).exists()]
    loose = [path for path in found_in(options.folders, "*.jsonl") if path.parent.parent not in homes]
    if records := [read_record(path) for path in loose if not path.name.endswith(STUDY_SUFFIX)]:
        for record in records:
            check_record(record)
        results["players"] = people.players_in(records)
        sections.append(people.players_section(results["players"]))
    participants = [
        trials for path in loose if path.name.endswith(STUDY_SUFFIX) and (trials := people.read_trials(path))
    ]
    if participants:
        results["study"] = people.study_rows(participants)
        sections.append(people.study_section(results["study"], len(participants)))
    ids = [key_id for record in records for _, key_id in keys_of(record)] + [
        trial["drawing"] for trials in participants for trial in trials
    ]
    if any(key_id.startswith("doodle-") for key_id in ids):
        caveats.append("some drawings are generated doodles, so figures on them say nothing about real drawings.")
    if not sections:
        raise PixoError(
            f"found no finished run, game or study in {', '.join(map(str, options.folders))}. Check the folders."
        )
    folder = new_folder("report", options.out)
    recipe = [
        shlex.join(["pixo", "report", *map(str, options.folders)]),
        "\n".join(f"{run.name}: {run.manifest.get('command')}" for run in runs),
    ]
    Report("PIXO report", lead_of(results), sections, caveats, list(filter(None, recipe))).write(folder / REPORT)
    write_json(folder / RESULTS, results | {"caveats": caveats})
    for key in ("pooled", "players", "study"):
        if results.get(key):
            write_csv(folder / f"{key}.csv", results[key])
    show_table(sections[0].table)
    say("\n".join([*(f"note: {caveat}" for caveat in caveats), lead_of(results), f"Report: {folder / REPORT}"]))
