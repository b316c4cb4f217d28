"""Partial-reveal figures, on their own or at the end of a training of eyes."""

from collections.abc import Mapping, Sequence
from typing import Any

from pixo_ai.core.errors import PixoError, check_choice, check_flag, check_integer
from pixo_ai.core.parts import name_of
from pixo_ai.core.tables import write_csv
from pixo_ai.drawings.patterns import QUADRANTS, Pattern
from pixo_ai.drawings.placements import PLACEMENTS
from pixo_ai.eyes import comparison
from pixo_ai.eyes.drawings import caveats
from pixo_ai.eyes.library import load_deck, load_live_deck
from pixo_ai.eyes.loading import described_eyes, eyes_for, source_hashes, with_calibration
from pixo_ai.eyes.measures import summary, view_rows
from pixo_ai.reports.eyes_report import eyes_sections
from pixo_ai.reports.eyes_tables import eyes_lead
from pixo_ai.reports.pages import Report, Section
from pixo_ai.runs.contents import DECK, VIEWS
from pixo_ai.runs.job import Job
from pixo_ai.runs.run import Run
from pixo_ai.tasks.board.views.match_plots import learning_curves
from pixo_ai.tasks.board.views.reporter import reveal_report


def deck_for(job: Job, split: str, eyes: Any, pattern: Pattern, all_words: bool = False) -> Any:
    """A `Deck`, or a `LiveDeck` if the pattern has too many views for one."""
    if pattern.views:
        return load_deck(job.source, split, eyes, all_words=all_words, pattern=pattern)
    return load_live_deck(job.source, split, pattern, eyes, all_words=all_words)


def write_reveal(
    job: Job,
    decks: Mapping[str, Any],
    pattern: Pattern,
    placed: Mapping[str, list[comparison.Trial]] | None = None,
    curve: Sequence[Mapping[str, float]] = (),
) -> Run:
    """For quadrants, the figures of each view are those of the first eyes."""
    (name, first), placed = next(iter(decks.items())), placed or {}
    results = {"split": first.about["split"], "words": len(first.words), "caveats": caveats(job.source, first)}
    report = Report("PIXO partial reveal", "", [], results["caveats"])
    if pattern == QUADRANTS:
        results |= summary(first)
        write_csv(job.folder / VIEWS, view_rows(first), ("id", "word", "doors", "rank", "probability"))
        first.save(job.folder / DECK)  # so that the figures can be drawn again without the eyes or the drawings
        report = reveal_report(results, first, curve)
    if pattern != QUADRANTS or len(decks) > 1 or any(placed.values()):
        trials = {eyes: comparison.uncovering(deck, pattern, job.config["seed"]) for eyes, deck in decks.items()}
        results |= {"pattern": pattern.name, "uncovered": comparison.rows_of(trials)}
        results["placements"] = comparison.rows_of(placed)
        results["eyes_differences"] = comparison.differences(
            {eyes: trials[eyes] + placed.get(eyes, []) for eyes in decks}
        )
        for section in report.sections if len(decks) > 1 else ():
            section.title = f"{name}: {section.title.lower()}"
        report.lead, report.sections = eyes_lead(results), eyes_sections(results) + report.sections
    if curve and pattern != QUADRANTS:
        plot = learning_curves({"eyes": [curve]}, ["eyes_val_top1"], "Top-1, all regions open")
        report.sections.append(Section("Training", figures=[plot]))
    return job.finish(results, report, first.hashes)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _eyes(job: Job, pattern: Pattern) -> dict[str, Any]:
    listed = [eyes_for(pattern, eyes) for eyes in _listed(job.eyes_for(pattern))]
    if check_flag("calibrate", job.config["calibrate"]):
        if not any(map(described_eyes, listed)):
            job.leave_unread({"calibrate": "our eyes are calibrated, and NAME+calibrated does that again"})
        listed = [with_calibration(eyes) if described_eyes(eyes) else eyes for eyes in listed]
    named = {name_of(eyes): eyes for eyes in listed}
    if not named or len(named) < len(listed):
        raise PixoError(f"eyes must list one or more eyes, each once, not {list(map(name_of, listed))}.")
    return named


def work(job: Job) -> Run:
    config, pattern, source = job.config, job.pattern, job.source
    split, all_words = config["data"]["split"], check_flag("all_words", config["all_words"])
    placements = list(
        dict.fromkeys(check_choice("placement", one, PLACEMENTS) for one in _listed(config["placements"]))
    )
    check_integer("seed", config["seed"], 0)
    if placements and pattern != QUADRANTS:
        raise PixoError(f"placements are judged through doors, so they go with pattern=quadrants, not {pattern.name}.")
    hashes: dict[str, str] = {}
    parts: dict[str, Any] = {}
    decks, placed = {}, {}
    for name, eyes in _eyes(job, pattern).items():
        hashes |= source_hashes(eyes)
        parts |= {name: described} if (described := described_eyes(eyes)) else {}
        deck = decks[name] = deck_for(job, split, eyes, pattern, all_words)
        if len(deck.words) < 2:
            raise PixoError(
                f"the drawings are all of one word, {deck.words[0]}, which cannot be missed. Add all_words=true."
            )
        hashes |= deck.hashes if len(decks) == 1 else {f"eyes ({name})": deck.hashes["eyes"]}
        placed[name] = [
            comparison.placed(load_deck(source, split, eyes, all_words=all_words, placement=one), one)
            for one in placements
        ]
    if len({frozenset(deck.words) for deck in decks.values()}) > 1:
        raise PixoError(
            "these eyes know different words, so all_words=true would set them different tasks. Leave it out."
        )
    devices = ", ".join(dict.fromkeys(deck.about.get("device", "cpu") for deck in decks.values()))
    job.used_device(f"{devices} in float32")
    with job.opened(hashes, parts):
        return write_reveal(job, decks, pattern, placed)
