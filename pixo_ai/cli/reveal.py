"""`pixo reveal`, and the figures that end a training of eyes."""

from collections.abc import Mapping, Sequence

from pixo_ai.cli.experiments import Run
from pixo_ai.cli.terminal import show_table
from pixo_ai.core.errors import PixoError, check_flag
from pixo_ai.decks.deck import Deck
from pixo_ai.runs.config import source_of
from pixo_ai.store.tables import write_csv
from pixo_ai.views import tables
from pixo_ai.views.reports import reveal_report
from pixo_ai.vision.library import caveats, load_deck
from pixo_ai.vision.reveal import summary, view_rows


def write_reveal(run: Run, deck: Deck, curve: Sequence[Mapping[str, float]] = ()) -> float:
    results = {**summary(deck), "caveats": caveats(source_of(run.config), deck)}
    write_csv(run.folder / "views.csv", view_rows(deck), ("id", "word", "doors", "rank", "probability"))
    show_table(tables.views(results))
    run.finish(results, reveal_report(results, deck, curve), deck.hashes)
    return float("nan") if results["split"] == "play_test" else float((deck.true_rank[:, 1:] == 0).mean())


def run(run: Run) -> float:
    config = run.config
    all_words = check_flag("all_words", config["all_words"])
    deck = load_deck(source_of(config), config["data"]["split"], config["eyes"], all_words=all_words)
    if len(deck.words) < 2:
        raise PixoError(
            f"the drawings are all of one word, {deck.words[0]}, which cannot be missed. Add all_words=true."
        )
    with run.opened(deck.hashes):
        return write_reveal(run, deck)
