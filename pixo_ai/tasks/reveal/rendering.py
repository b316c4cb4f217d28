"""Show an episode of one drawing as its player sees it: what is open, and the eyes' best words."""

import numpy as np

from pixo_ai.drawings.render import DOOR_GREY, PAPER
from pixo_ai.drawings.source import EMBEDDED
from pixo_ai.tasks.reveal.setup import RevealSetup
from pixo_ai.tasks.reveal.viewers import BELIEF, CANDIDATES, NO_WORD

SIDE, CAPTION_HEIGHT, TEXT_SIDE, WORDS_SHOWN = 384, 64, 12, 3


class Frame:
    """One episode, from its record and the summary of its eyes' beliefs."""

    def __init__(self, setup: RevealSetup, episode: np.ndarray, summary: np.ndarray) -> None:
        self.setup = setup
        self.episode = episode
        self.summary = summary

    def caption(self) -> list[str]:
        episode, summary = self.episode, self.summary
        words, pattern = self.setup.viewer.words, self.setup.rules.pattern
        best = zip(summary[CANDIDATES].astype(int)[:WORDS_SHOWN], summary[BELIEF], strict=False)
        beliefs = ", ".join(f"{words[word]} {chance:.0%}" for word, chance in best if word != NO_WORD)
        paid = episode["cost"] * pattern.shares[pattern.open_in(episode["view"])].sum()
        lines = [f"{episode['opened']} of {pattern.regions} open, for {paid:.3g}"]
        if self.setup.senses.has_eyes:
            lines.append(beliefs if episode["opened"] else "no belief yet")
        if episode["over"]:
            lines.append(f"said {words[episode['said']]}, and it was {words[episode['word']]}")
        return lines

    def doors(self, side: int) -> np.ndarray:
        """bool `[side, side]`: where the sheet is open. Stretches of ink are shown as a bar that fills up."""
        pattern, view = self.setup.rules.pattern, self.episode["view"]
        if pattern.is_ordered:
            return np.tile(pattern.open_in(view)[np.arange(side) * pattern.regions // side], (side, 1))
        return pattern.masks(side)[pattern.open_in(view)].any(0)

    def text(self) -> str:
        pattern = self.setup.rules.pattern
        side = pattern.regions if pattern.labels is None else min(len(pattern.labels), TEXT_SIDE)
        doors = self.doors(side)[: 1 if pattern.is_ordered else side]
        return "\n".join([*(" ".join(np.where(line, ".", "#")) for line in doors), *self.caption()])

    def picture(self) -> np.ndarray:
        from PIL import Image, ImageDraw, ImageFont

        setup = self.setup
        episode = np.atleast_1d(self.episode)
        if setup.source.name == EMBEDDED:
            sheet = np.where(self.doors(SIDE), PAPER, DOOR_GREY).astype(np.uint8)
        else:
            sheet = setup.covered(episode["drawing"], episode["view"], SIDE)[0]
        canvas = Image.new("RGB", (SIDE, SIDE + CAPTION_HEIGHT), "white")
        canvas.paste(Image.fromarray(sheet))
        font = ImageFont.load_default(14)
        ImageDraw.Draw(canvas).text((6, SIDE + 5), "\n".join(self.caption()), "black", font)
        return np.array(canvas)
