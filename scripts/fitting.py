"""Fit the baselines of one drawing to some eyes. The recipes of `pixo models` use these commands."""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from pixo_ai.drawings.source import Source
from pixo_ai.nn.choice import using_device
from pixo_ai.tasks.reveal.agents import fits
from pixo_ai.tasks.reveal.agents.gains import GainsConfig
from pixo_ai.tasks.reveal.rules import RevealRules, RevealSenses
from pixo_ai.tasks.reveal.setup import RevealConditions
from pixo_ai.tasks.reveal.viewers import Viewer


def viewer_of(options: argparse.Namespace, split: str, copies: int = 0) -> Viewer:
    senses = RevealSenses(options.eyes)
    conditions = RevealConditions(RevealRules.of(options.pattern), senses, Source.of(options.data), split)
    return conditions.setup_for({}, copies).viewer


def fit(options: argparse.Namespace) -> None:
    """Which views are best, and when to stop, are always fitted on `play_train`, which the eyes do not know."""
    plain = viewer_of(options, "play_train")
    drawings = np.random.default_rng(0).permutation(len(plain))
    if options.kind == fits.ORDER:
        fits.write_order(options.out, plain, drawings, options.beam)
        return
    settings: dict[str, Any] = {field.name: getattr(options, field.name) for field in fields(GainsConfig)}
    learned = viewer_of(options, options.learns_on, options.copies)
    fits.write_gains(options.out, learned, GainsConfig(**settings), plain, drawings)


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(description=__doc__)
    top.add_argument(
        "kind", choices=(fits.ORDER, fits.GAINS), help="order is for fixed and stopping, gains for adaptive"
    )
    top.add_argument("pattern")
    top.add_argument("--eyes", required=True)
    top.add_argument("--out", type=Path, required=True)
    top.add_argument("--data", help="the drawings, which a grid needs")
    top.add_argument("--device", default="cpu")
    top.add_argument("--beam", type=int, default=fits.DECK_BEAM, help="of the search for fixed views")
    top.add_argument("--learns-on", choices=("play_train", "eyes_train"), default="play_train", help="for gains")
    top.add_argument("--copies", type=int, default=0, help="distorted copies of each drawing, for gains")
    for field in fields(GainsConfig):
        flag = "--" + field.name.replace("_", "-")
        top.add_argument(flag, type=type(field.default), default=field.default, help="see GainsConfig")
    return top


if __name__ == "__main__":
    chosen = parser().parse_args()
    with using_device(chosen.device):
        fit(chosen)
