"""Measures of eyes under partial reveal, on their own or at the end of a training of eyes."""

from collections.abc import Mapping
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
from pixo_ai.harness.results import EYES
from pixo_ai.reports.eyes_reporter import DECK, DRAWINGS
from pixo_ai.runs.job import Job
from pixo_ai.runs.run import Run


def deck_for(job: Job, split: str, eyes: Any, pattern: Pattern, all_words: bool = False) -> Any:
    """A `Deck`, or a `LiveDeck` if the pattern has too many views for one."""
    if pattern.views:
        return load_deck(job.source, split, eyes, all_words=all_words, pattern=pattern)
    return load_live_deck(job.source, split, pattern, eyes, all_words=all_words)


def write_measures(
    job: Job, decks: Mapping[str, Any], pattern: Pattern, placed: Mapping[str, list[comparison.Trial]]
) -> Run:
    """For quadrants, the figures of each view are those of the first eyes."""
    first = next(iter(decks.values()))
    results = {"kind": EYES, "task": None, "split": first.about["split"], "words": len(first.words)}
    results["caveats"] = caveats(job.source, first)
    if pattern == QUADRANTS:
        results |= summary(first)
        write_csv(job.folder / DRAWINGS, view_rows(first), ("id", "word", "doors", "rank", "probability", "predicted"))
        first.save(job.folder / DECK)  # so that the figures can be drawn again without the eyes or the drawings
    if pattern != QUADRANTS or len(decks) > 1 or any(placed.values()):
        trials = {eyes: comparison.uncovering(deck, pattern, job.config["seed"]) for eyes, deck in decks.items()}
        results |= {"pattern": pattern.name, "uncovered": comparison.rows_of(trials)}
        results["placements"] = comparison.rows_of(placed)
        every_trial = {eyes: trials[eyes] + placed.get(eyes, []) for eyes in decks}
        results["eyes_differences"] = comparison.differences(every_trial)
    return job.finish(results, first.hashes)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _eyes(job: Job, pattern: Pattern) -> dict[str, Any]:
    if job.is_left_alone("eyes"):
        job.adjust({"eyes": eyes_for(pattern)})
    listed = [eyes_for(pattern, eyes) for eyes in _listed(job.part("eyes"))]
    if check_flag("calibrate", job.config["calibrate"]):
        if not any(map(described_eyes, listed)):
            job.leave_unread({"calibrate": "our eyes are calibrated, and NAME+calibrated does that again"})
        listed = [with_calibration(eyes) if described_eyes(eyes) else eyes for eyes in listed]
    named = {name_of(eyes): eyes for eyes in listed}
    if not named or len(named) < len(listed):
        raise PixoError(f"eyes must list one or more eyes, each once, not {list(map(name_of, listed))}.")
    return named


def work(job: Job) -> Run:
    config = job.config
    pattern = job.pattern
    source = job.source
    split = config["data"]["split"]
    all_words = check_flag("all_words", config["all_words"])
    placements = list(
        dict.fromkeys(check_choice("placement", one, PLACEMENTS) for one in _listed(config["placements"]))
    )
    check_integer("seed", config["seed"], 0)
    if placements and pattern != QUADRANTS:
        raise PixoError(f"placements are judged through doors, so they go with pattern=quadrants, not {pattern.name}.")
    hashes: dict[str, str] = {}
    parts: dict[str, Any] = {}
    decks = {}
    placed = {}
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
    used = [f"{deck.about.get('device', 'cpu')} in {deck.about.get('precision', 'float32')}" for deck in decks.values()]
    job.used_device(", ".join(dict.fromkeys(used)))
    with job.opened(hashes, parts):
        return write_measures(job, decks, pattern, placed)
