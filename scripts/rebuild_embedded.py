"""Rebuild `data/embedded` from runs. `data/README.md` gives the commands in their order."""

import argparse
import json

import numpy as np

from pixo_ai.core.files import write_atomically
from pixo_ai.core.paths import shipped
from pixo_ai.drawings.collection import Collection
from pixo_ai.drawings.known import save_known
from pixo_ai.drawings.reader import Reader, source_at
from pixo_ai.drawings.source import Source
from pixo_ai.drawings.splits import PLAY_SPLITS
from pixo_ai.eyes.building import build_deck
from pixo_ai.eyes.deck import DEPTH
from pixo_ai.eyes.drawings import drawings_of
from pixo_ai.eyes.ensemble import Ensemble, Glance
from pixo_ai.eyes.eyes import Eyes
from pixo_ai.eyes.loading import EMBEDDED_EYES, PATTERN_EYES, embedded_file, load_classifier
from pixo_ai.eyes.validation import calibrate
from pixo_ai.nn.checkpoints import set_weights, weights_of
from pixo_ai.tasks.board.agents.loading import load_player
from pixo_ai.tasks.board.agents.scripted.baselines import TUNED, tuned
from pixo_ai.tasks.board.agents.shipped import POLICIES, PRETRAINED
from scripts.tuning import tune_tactician, tune_threshold

DEPTHS = {"sharp": DEPTH, "keen": DEPTH}  # the others' decks are shallower, to keep the whole under 70 MB
SHALLOW, BITS = 5, 6
UNPACKED = ("sharp", "weak")  # their files have format 1
KEEN_GLANCES = [Glance(0), Glance(1, True), Glance(2), Glance(1, False, -2), Glance(2, True, 2)]


def trained(name: str) -> Eyes:
    eyes = load_classifier(name, "auto")
    assert isinstance(eyes, Eyes)
    return eyes


def quantised(name: str) -> Eyes:
    eyes = trained(name)
    eyes.about["bits"] = BITS
    eyes.round_as_stored()
    return eyes


def as_shipped(name: str, runs: list[str], drawings: Collection) -> Eyes | Ensemble:
    """All but the first eyes are quantised, and calibrated again as they then are. `keen` is `sharp` and two runs."""
    if name == "keen":
        keen = Ensemble([quantised(member) for member in ("sharp", *runs)], KEEN_GLANCES)
        keen.calibrate(drawings)
        return keen
    (run,) = runs
    if name in UNPACKED:
        return trained(run)
    calibrate(eyes := quantised(run), drawings)
    return eyes


def eyes(options: argparse.Namespace) -> None:
    drawings = drawings_of(Source(options.data), "a deck")
    is_packed = options.name not in UNPACKED
    classifier = as_shipped(options.name, options.runs, drawings)
    splits = PLAY_SPLITS if classifier.pattern.views else ()
    decks = {split: build_deck(classifier, drawings, split, DEPTHS.get(options.name, SHALLOW)) for split in splits}
    embedded_file(options.name, "eyes").parent.mkdir(exist_ok=True)
    classifier.save(embedded_file(options.name, "eyes"))
    for split, deck in decks.items():
        deck.save(embedded_file(options.name, split), is_packed)


def known(options: argparse.Namespace) -> None:
    """From every folder that a shipped model has learned from."""
    save_known((one.key_id, one.points) for folder in options.folders for one in Reader(source_at(folder)))


def baseline(options: argparse.Namespace) -> None:
    """One agent and penalty at a time. The tactician goes on from the weights that it plays with now."""
    if options.agent == "threshold":
        found: object = tune_threshold(options.penalty)
    else:
        found = tune_tactician(options.penalty, options.generations, tuned("tactician", options.penalty), options.seed)
    known = json.loads(shipped(TUNED).read_text())
    known[options.agent][str(options.penalty)] = found
    write_atomically(shipped(TUNED), json.dumps(known, indent=1) + "\n")


def policy(options: argparse.Namespace) -> None:
    """Several runs must have begun from the same weights. The mean of theirs has less of each one's noise."""
    first, *others = (load_player(run).agent for run in options.runs)
    weights = [weights_of(one.modules) for one in (first, *others)]
    set_weights(first.modules, {name: np.mean([own[name] for own in weights], 0) for name in weights[0]})
    first.save(POLICIES[options.name])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    for work, names in ((eyes, (*EMBEDDED_EYES, *PATTERN_EYES.values())), (policy, PRETRAINED), (baseline, ())):
        command = commands.add_parser(work.__name__)
        command.set_defaults(work=work)
        if names:
            command.add_argument("name", choices=names)
            command.add_argument("runs", nargs="+")
        else:
            command.add_argument("agent", choices=("threshold", "tactician"))
            command.add_argument("penalty", type=int)
            command.add_argument("--seed", type=int, default=0)
            command.add_argument("--generations", type=int, default=24)
        if work is eyes:
            command.add_argument("data")
    command = commands.add_parser(known.__name__)
    command.set_defaults(work=known)
    command.add_argument("folders", nargs="+")
    chosen = parser.parse_args()
    if chosen.work is eyes and len(chosen.runs) != (2 if chosen.name == "keen" else 1):
        parser.error("give two runs for keen, and one for any other eyes")
    chosen.work(chosen)
