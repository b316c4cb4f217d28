"""A checked record of one drawing, as a page with every step or as a GIF."""

from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import Image

from pixo_ai.core.files import replacing, write_atomically
from pixo_ai.core.pictures import picture_of
from pixo_ai.drawings.drawing import pack_together
from pixo_ai.drawings.reader import Reader
from pixo_ai.drawings.render import PAPER
from pixo_ai.drawings.source import Source, generated_kind
from pixo_ai.harness.language.transcripts import read_transcripts
from pixo_ai.reports.pages import fill_template
from pixo_ai.tasks.reveal.records import Episode
from pixo_ai.tasks.reveal.results import terms

TEMPLATES = Path(__file__).with_name("templates")
SIDE = 240


class RevealReplay:
    """An episode, with the sheet as it stood before each decision.

    Args:
        record: The episode.
        sources: Where to look for its drawing.
    """

    def __init__(self, record: Episode, sources: Iterable[Source] = ()) -> None:
        self.record = record
        self.pattern = record.rules.pattern
        wanted = (record.start.word, record.start.drawing)
        drawings = (drawing for source in sources for drawing in Reader(source))
        self.points = next((one.points for one in drawings if (one.word, one.key_id) == wanted), None)

    def sheet(self, view: int) -> np.ndarray:
        """Without the drawing, it shows only which regions are open."""
        if self.points is None:
            whole = np.full((1, *[self.pattern.regions] * self.pattern.is_ordered, SIDE, SIDE), PAPER, np.uint8)
        else:
            whole = self.pattern.render(*pack_together([self.points]), SIDE)
        return self.pattern.cover(whole, view)[0]

    def story(self) -> list[str]:
        """A sentence for each decision."""
        views, guess = self.record.views, self.record.guess
        regions = [(after - before).bit_length() - 1 for before, after in pairwise(views)]
        says = "guesses" if guess.named_by == "agent" else "takes its classifier's word,"
        outcome = "right" if guess.correct else "wrong"
        return [
            *(f"It uncovers region {region}." for region in regions),
            f"It {says} “{guess.word}”, which is {outcome}.",
        ]

    def page(self) -> str:
        """One HTML file, which needs no other."""
        record = self.record
        start = record.start
        said = read_transcripts(record.path)
        steps = [
            {"picture": picture_of(self.sheet(view)), "text": text, "said": said.get(line, [])}
            for line, view, text in zip(record.lines[1:], record.views, self.story(), strict=True)
        ]
        opened = self.pattern.shares[self.pattern.open_in(record.views[-1])].sum()
        lead = (
            f"{start.agent} uncovers {opened:.0%} of “{start.word}” at {terms(vars(start))}, guesses "
            f"“{record.guess.word}”, and returns {record.guess.correct - start.cost * opened:.3f}."
        )
        notes = []
        if self.points is None:
            notes.append("The drawing is not at hand; give --data to see it.")
        if kind := generated_kind([start.drawing]):
            notes.append(f"The drawings are {kind}.")
        whole = None if self.points is None else picture_of(self.sheet(self.pattern.all_open))
        values = {"title": record.path.name, "lead": lead, "steps": steps, "whole": whole, "notes": notes}
        return fill_template("replay.html", TEMPLATES, **values)

    def write_page(self, path: Path) -> None:
        write_atomically(path, self.page().encode(errors="replace"))

    def write_gif(self, path: Path) -> None:
        first, *others = (Image.fromarray(self.sheet(view)) for view in self.record.views)
        with replacing(path) as temporary:
            first.save(temporary, "GIF", save_all=True, append_images=others, duration=800, loop=0)
