"""The figures of a hand's model card: `python scripts/measure_hand.py DRAWINGS [--hand NAME] [--eyes NAME ...]`."""

import argparse

import numpy as np

import pixo_ai
from pixo_ai.cli.terminal import say, show_table
from pixo_ai.drawings.source import Source
from pixo_ai.eyes.drawings import drawings_of
from pixo_ai.hands.measures import MOST_OF_A_WORD, held_out, likeness, naming, samples_like
from pixo_ai.reports.hand_reporter import hand_lead, sample_cells

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the drawings that the hand was trained on, all splits")
    parser.add_argument("--hand", default="learned")
    parser.add_argument("--eyes", nargs="+", default=["sharp", "weak"])
    parser.add_argument("--split", default="play_test")
    parser.add_argument("--most", type=int, default=MOST_OF_A_WORD, help="drawings of a word; few, for slow eyes")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    drawings = drawings_of(Source.of(options.data), "measuring a hand")
    theirs = held_out(drawings, options.split, options.most)
    samples = samples_like(pixo_ai.load_hand(options.hand), theirs, np.random.default_rng(options.seed))
    show_table(sample_cells({"samples": likeness(samples, theirs, drawings)}))
    for eyes in options.eyes:
        results = naming(samples, theirs, pixo_ai.load_classifier(eyes)) | {"eyes": eyes, "split": options.split}
        worst = sorted(results["named_words"], key=lambda row: row["hand"])[:12]
        show_table(sample_cells(results))
        say(f"{hand_lead(results)} Its worst words: {', '.join(row['word'] for row in worst)}.")
