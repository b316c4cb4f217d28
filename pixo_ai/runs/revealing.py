"""Partial-reveal figures, on their own or at the end of a training of eyes."""

from collections.abc import Mapping, Sequence

from pixo_ai.core.errors import PixoError, check_flag
from pixo_ai.core.parts import name_of
from pixo_ai.decks.deck import Deck
from pixo_ai.runs.contents import DECK, VIEWS
from pixo_ai.runs.job import Job
from pixo_ai.runs.run import Run
from pixo_ai.store.tables import write_csv
from pixo_ai.views.reports import reveal_report
from pixo_ai.vision.library import caveats, load_deck
from pixo_ai.vision.loading import described_eyes, source_hashes
from pixo_ai.vision.reveal import summary, view_rows


def write_reveal(job: Job, deck: Deck, curve: Sequence[Mapping[str, float]] = ()) -> Run:
    results = {**summary(deck), "caveats": caveats(job.source, deck)}
    write_csv(job.folder / VIEWS, view_rows(deck), ("id", "word", "doors", "rank", "probability"))
    deck.save(job.folder / DECK)  # so that the figures can be drawn again without the eyes or the drawings
    return job.finish(results, reveal_report(results, deck, curve), deck.hashes)


def work(job: Job) -> Run:
    config, eyes = job.config, job.part(job.config["eyes"])
    hashes, described = source_hashes(eyes), described_eyes(eyes)
    deck = load_deck(job.source, config["data"]["split"], eyes, all_words=check_flag("all_words", config["all_words"]))
    if len(deck.words) < 2:
        raise PixoError(
            f"the drawings are all of one word, {deck.words[0]}, which cannot be missed. Add all_words=true."
        )
    with job.opened(deck.hashes | hashes, {name_of(eyes): described} if described else {}):
        return write_reveal(job, deck)
