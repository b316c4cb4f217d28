"""Show an episode of one drawing as its player sees it: what is open, and the eyes' best words."""

import numpy as np

from pixo_ai.drawings.render import DOOR_GREY, PAPER
from pixo_ai.drawings.source import EMBEDDED
from pixo_ai.tasks.board.envs.rendering import Camera
from pixo_ai.tasks.reveal.episodes import Episodes
from pixo_ai.tasks.reveal.viewers import BELIEF, CANDIDATES, NO_WORD

SIDE, CAPTION_HEIGHT, TEXT_SIDE, WORDS_SHOWN = 384, 64, 12, 3


class RevealCamera(Camera):
    def __init__(self, episodes: Episodes, mode: str | None) -> None:
        self.episodes, self.mode, self.window = episodes, mode, None

    def caption(self, row: int) -> list[str]:
        episode, summary = self.episodes.state[row], self.episodes.summaries[row]
        words, pattern = self.episodes.viewer.words, self.episodes.setup.rules.pattern
        best = zip(summary[CANDIDATES].astype(int)[:WORDS_SHOWN], summary[BELIEF], strict=False)
        beliefs = ", ".join(f"{words[word]} {chance:.0%}" for word, chance in best if word != NO_WORD)
        paid = episode["cost"] * pattern.shares[pattern.open_in(episode["view"])].sum()
        lines = [f"{episode['opened']} of {pattern.regions} open, for {paid:.3g}"]
        lines.append(beliefs if episode["opened"] else "no belief yet")
        if episode["over"]:
            lines.append(f"said {words[episode['said']]}, and it was {words[episode['word']]}")
        return lines

    def doors(self, row: int, side: int) -> np.ndarray:
        """bool `[side, side]`: where the sheet is open. Stretches of ink are shown as a bar that fills up."""
        pattern, view = self.episodes.setup.rules.pattern, self.episodes.state["view"][row]
        if pattern.is_ordered:
            return np.tile(pattern.open_in(view)[np.arange(side) * pattern.regions // side], (side, 1))
        return pattern.masks(side)[pattern.open_in(view)].any(0)

    def text(self, row: int) -> str:
        pattern = self.episodes.setup.rules.pattern
        side = pattern.regions if pattern.labels is None else min(len(pattern.labels), TEXT_SIDE)
        doors = self.doors(row, side)[: 1 if pattern.is_ordered else side]
        return "\n".join([*(" ".join(np.where(line, ".", "#")) for line in doors), *self.caption(row)])

    def picture(self, row: int) -> np.ndarray:
        from PIL import Image, ImageDraw, ImageFont

        setup, episode = self.episodes.setup, self.episodes.state[row : row + 1]
        if setup.source.name == EMBEDDED:
            sheet = np.where(self.doors(row, SIDE), PAPER, DOOR_GREY).astype(np.uint8)
        else:
            sheet = setup.covered(episode["drawing"], episode["view"], SIDE)[0]
        canvas = Image.new("RGB", (SIDE, SIDE + CAPTION_HEIGHT), "white")
        canvas.paste(Image.fromarray(sheet))
        font = ImageFont.load_default(14)
        ImageDraw.Draw(canvas).text((6, SIDE + 5), "\n".join(self.caption(row)), "black", font)
        return np.array(canvas)
