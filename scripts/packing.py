"""Turn finished runs into the files that we ship. The recipes of `pixo models` end with these commands."""

import argparse
from pathlib import Path

import numpy as np

from pixo_ai.drawings.known import save_known
from pixo_ai.drawings.reader import Reader, source_at
from pixo_ai.drawings.source import Source
from pixo_ai.drawings.splits import PLAY_SPLITS
from pixo_ai.eyes.building import build_deck
from pixo_ai.eyes.deck import DEPTH
from pixo_ai.eyes.drawings import drawings_of
from pixo_ai.eyes.ensemble import Ensemble, Glance
from pixo_ai.eyes.eyes import Eyes
from pixo_ai.eyes.loading import load_classifier
from pixo_ai.eyes.validation import calibrate
from pixo_ai.nn.checkpoints import set_weights, weights_of
from pixo_ai.tasks.board.agents.loading import load_player

KEEN_GLANCES = [Glance(0), Glance(1, True), Glance(2), Glance(1, False, -2), Glance(2, True, 2)]


def trained(name: str, bits: int | None) -> Eyes:
    eyes = load_classifier(name, "auto")
    assert isinstance(eyes, Eyes)
    if bits:
        eyes.about["bits"] = bits
        eyes.round_as_stored()
    return eyes


def eyes(options: argparse.Namespace) -> None:
    """Write eyes, and beside them their decks. Three runs make an ensemble like keen."""
    drawings = drawings_of(Source(options.data), "a deck")
    members = [trained(run, options.bits) for run in options.runs]
    classifier: Eyes | Ensemble
    if len(members) > 1:
        classifier = Ensemble(members, KEEN_GLANCES)
        classifier.calibrate(drawings)
    else:
        classifier = members[0]
        if options.bits:  # the rounding has changed them
            calibrate(classifier, drawings)
    classifier.save(options.out)
    for split in PLAY_SPLITS if classifier.pattern.views else ():
        deck = build_deck(classifier, drawings, split, options.depth)
        deck.save(options.out.with_name(f"{split}.safetensors"), bool(options.bits))


def mean(options: argparse.Namespace) -> None:
    """Write the mean of board policies that began from the same weights. It has less of each one's noise."""
    first, *others = (load_player(run).agent for run in options.runs)
    weights = [weights_of(one.modules) for one in (first, *others)]
    set_weights(first.modules, {name: np.mean([own[name] for own in weights], 0) for name in weights[0]})
    first.save(options.out)


def known(options: argparse.Namespace) -> None:
    """Write data/embedded/known_drawings.safetensors, from every folder that a shipped model has learned from."""
    save_known((one.key_id, one.points) for folder in options.folders for one in Reader(source_at(folder)))


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(description=__doc__)
    commands = top.add_subparsers(required=True)
    options = {}
    for work in (eyes, mean, known):
        command = commands.add_parser(work.__name__, help=work.__doc__)
        command.set_defaults(work=work)
        options[work] = command.add_argument
    for work in (eyes, mean):
        options[work]("runs", nargs="+")
        options[work]("--out", type=Path, required=True)
    options[eyes]("--data", required=True, help="the drawings that calibrate them, and make their decks")
    options[eyes]("--bits", type=int, help="round each weight to so many, and pack the files")
    options[eyes]("--depth", type=int, default=DEPTH, help="the words that a deck keeps of each view")
    options[known]("folders", nargs="+")
    return top


if __name__ == "__main__":
    chosen = parser().parse_args()
    chosen.work(chosen)
