"""The report on eyes: under each set of doors, by the share that is uncovered, or on placed drawings."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

from pixo_ai.core.errors import PixoError
from pixo_ai.core.parts import names_a_class
from pixo_ai.drawings.doors import ALL_DOORS, VIEWS, door_letters
from pixo_ai.eyes.deck import Deck
from pixo_ai.eyes.library import load_deck
from pixo_ai.harness.options import source_of
from pixo_ai.harness.results import EYES, Row
from pixo_ai.harness.task import TEST
from pixo_ai.reports import eyes_tables
from pixo_ai.reports.choosing import Candidate, choices
from pixo_ai.reports.pages import Cells, Section
from pixo_ai.reports.ranking import NAMES, Standings, estimate_in
from pixo_ai.reports.reporter import Figures, Merged, Reporter
from pixo_ai.reports.task_reporter import CORRECTED

DRAWINGS, DECK = "views.csv", "deck.safetensors"
VALIDATION = "eyes_val_top1"
DOORS = (
    "Intervals take the drawing as their unit, and are conditional on these eyes. Calibration error uses 15 equal bins."
)
UNCOVERED = (
    "Regions open at random, and strokes in their order. All eyes meet the same drawings and views. Intervals take the "
    "drawing as their unit, and are conditional on these eyes. The calibration error is that of the worst view."
)
PAIRED = f"Differences in top-1 accuracy on the same drawings. {CORRECTED}"
PLACED = "The pen stays as wide as it was, and a drawing's place follows from its id."
ALONE = "Each run stands alone, and its intervals take the drawing as their unit."
FIRST_ONLY = "A run of several eyes has these figures for its first."
RANKED = (
    "Ranks start again wherever the drawings or the words differ. Trainings that are reported on play_test are ranked "
    "on eyes_val. Eyes that several runs measured alike stand here once."
)
READABLE = {
    "views": eyes_tables.views,
    "uncovered": eyes_tables.uncovered,
    "placements": eyes_tables.placements,
    "eyes_differences": eyes_tables.differences,
}


class EyesReporter(Reporter):
    """With quadrants there are figures for each set of doors, of the first eyes. Else they go by the share open."""

    files: Mapping[str, str] = {**Reporter.files, "drawings": DRAWINGS}

    @property
    def has_doors(self) -> bool:
        return "masks" in self.results

    @property
    def has_shares(self) -> bool:
        return "uncovered" in self.results

    def title(self) -> str:
        return "PIXO partial reveal"

    def lead(self) -> str:
        if not self.has_shares:
            return eyes_tables.doors_lead(self.results)
        standings = self.standings()
        best = standings.ranked[0]
        drawings = self.results["uncovered"][0]["n"]
        return (
            f"With all of pattern={self.results['pattern']} open, {standings.claim(best)} of {drawings:,} drawings in "
            f"{standings.split}, among {self.results['words']} words. {standings.verdict(best)}"
        ).strip()

    @property
    def first_eyes(self) -> str:
        """The name of those that the figures for each set of doors are of."""
        if self.has_shares:
            return self.results["uncovered"][0]["eyes"]
        if self.run.config.get("trains") == EYES:
            return "the trained classifier"
        named = self.run.config.get("eyes", "the classifier")
        return str(named[0] if isinstance(named, list) else named)

    def standings(self) -> Standings:
        """Top-1 accuracy with everything uncovered."""
        if self.has_shares:
            scores = {row["eyes"]: estimate_in(row, "top1") for row in self.results["uncovered"] if row["share"] == 1}
        else:
            scores = {self.first_eyes: estimate_in(self.results["masks"][str(ALL_DOORS)], "top1")}
        whole = [row for row in self.results.get("eyes_differences", ()) if row.get("share") == 1]
        gaps = {(row["eyes"], row["other"]): estimate_in(row, "difference") for row in whole}
        terms = f"{self.run.manifest['hashes'].get('data')} {self.results['words']}"
        return Standings(scores, gaps, NAMES, split=self.results["split"], terms=terms)

    def caption(self) -> str:
        return f"The eyes on {self.results['split']}, among {self.results['words']} words."

    def tables(self) -> dict[str, list[Row]]:
        tables = {name: self.results.get(name, []) for name in ("uncovered", "placements", "eyes_differences")}
        masks = self.results.get("masks", {})
        tables["views"] = [{"doors": int(view), "open": door_letters(int(view)), **row} for view, row in masks.items()]
        tables["open_doors"] = self.results.get("open_doors", [])
        tables["shapley"] = [{"door": door, **row} for door, row in self.results.get("shapley", {}).items()]
        return tables

    def cells(self, name: str) -> list[Cells]:
        return READABLE[name](self.results) if name in READABLE else super().cells(name)

    def shown(self) -> Sequence[str]:
        return list(READABLE)

    @cached_property
    def deck(self) -> Deck:
        """The one that the run kept, or else the same one made again."""
        folder, config = self.run.folder, self.run.config
        if (folder / DECK).exists():
            return Deck.load(folder / DECK)
        eyes = folder if config.get("trains") == EYES else config["eyes"]
        if names_a_class(eyes):
            raise PixoError(f"these figures need the code of {eyes}. Run `pixo reveal resume={folder}` once.")
        source = source_of({key.removeprefix("data."): value for key, value in config.items() if "data." in key})
        deck = load_deck(source, self.results["split"], eyes, all_words=config.get("all_words", False))
        if any(self.run.manifest["hashes"][kind] != deck.hashes[kind] for kind in ("data", "eyes")):
            raise PixoError(f"the drawings or eyes of {folder} have changed, so its figures cannot be drawn again.")
        return deck

    def _of_deck(self, plot: Callable[[Deck], Any]) -> Any:
        return plot(self.deck)

    def figures(self) -> Figures:
        from pixo_ai.reports import door_plots, word_plots
        from pixo_ai.reports.score_plots import learning_curves

        figures: Figures = {}
        if self.has_doors:
            plots: list[Any] = [door_plots.accuracy_by_doors, door_plots.lattice, door_plots.shapley]
            plots += [word_plots.word_by_quadrant, word_plots.easy_and_hard_words]
            plots += [door_plots.confusions, door_plots.reliability_diagrams]
            figures = {plot.__name__: partial(self._of_deck, plot) for plot in plots}
        if self.has_shares:
            figures["accuracy_by_share"] = partial(door_plots.accuracy_by_share, self.results)
        if self.run.curve:
            curves = {"eyes": [self.run.curve]}
            figures["learning_curves"] = partial(learning_curves, curves, [VALIDATION], "Top-1, with all open")
        return figures

    def _drawn(self, *names: str) -> list[Any]:
        figures = self.figures()
        return [figures[name]() for name in names]

    def _share_sections(self) -> list[Section]:
        table = self.cells("uncovered")
        sections = [Section("Accuracy against the share uncovered", UNCOVERED, table, self._drawn("accuracy_by_share"))]
        if self.results["placements"]:
            sections.append(Section("Placed drawings", PLACED, self.cells("placements")))
        if self.results["eyes_differences"]:
            sections.append(Section("Paired differences", PAIRED, self.cells("eyes_differences")))
        return sections

    def _door_sections(self) -> list[Section]:
        sections = [
            Section(
                "Accuracy under every set of doors",
                DOORS,
                self.cells("views"),
                self._drawn("accuracy_by_doors", "lattice"),
            ),
            Section("Which door tells the most", figures=self._drawn("shapley", "word_by_quadrant")),
            Section("Words", figures=self._drawn("easy_and_hard_words", "confusions")),
            Section("Calibration", figures=self._drawn("reliability_diagrams")),
        ]
        compared = self.results.get("eyes_differences")
        for section in sections if compared else ():
            section.title = f"{self.first_eyes}: {section.title.lower()}"
        return sections

    def sections(self) -> list[Section]:
        sections = self._share_sections() if self.has_shares else []
        if self.has_doors:
            sections += self._door_sections()
        if self.run.curve:
            sections.append(Section("Training", figures=self._drawn("learning_curves")))
        return sections

    def validation(self) -> float | None:
        return self.run.curve[-1].get(VALIDATION) if self.run.curve else None

    def objective(self) -> float:
        if self.run.curve:
            return self.run.curve[-1].get(VALIDATION, float("nan"))
        if not self.has_doors or self.results["split"] == TEST:
            return float("nan")
        return sum(self.results["masks"][str(view)]["top1"] for view in range(1, VIEWS)) / (VIEWS - 1)

    @classmethod
    def merge(cls, reporters: Sequence["EyesReporter"]) -> Merged:
        found = choices([candidate for one in reporters for candidate in one._candidates()], "eyes_val")
        words = {one.run.name: one.results["words"] for one in reporters}
        home, best, standings, _ = found[0].candidates[0]
        lead = (
            f"In {home}, with everything uncovered, {standings.claim(best)} of the drawings in {standings.split}, "
            f"among {words[home]} words. {found[0].verdict('classifiers')}"
        ).strip()
        if len(found) > 1:
            lead += " Runs on other drawings or words are ranked apart."
        ranking = [(rank, one, choice) for choice in found for rank, one in enumerate(choice.candidates, 1)]
        table = [
            {"Rank": str(rank), "Run": one.home, "Eyes": one.agent, "Top-1 (95% interval)": NAMES.score(one.score)}
            | {"Split": one.standings.split, "Words": str(words[one.home]), "Ranked on": choice.chosen_on}
            for rank, one, choice in ranking
        ]
        sections = [Section("Eyes, with everything uncovered", RANKED, table, is_printed=True)]
        if by_doors := [one for one in reporters if one.has_doors]:
            table = [
                {"Run": one.run.name, "Eyes": one.first_eyes, "Split": one.results["split"], **cells}
                for one in by_doors
                for cells in one.cells("views")
            ]
            sections.append(Section("Eyes, under every set of doors", f"{ALONE} {FIRST_ONLY}", table))
        if by_share := [one for one in reporters if one.has_shares]:
            table = [{"Run": one.run.name, **cells} for one in by_share for cells in one.cells("uncovered")]
            sections.append(Section("Eyes, by the share uncovered", ALONE, table))
        rows = [
            {"rank": rank, "run": one.home, "eyes": one.agent, "split": one.standings.split}
            | dict(zip(("top1", "low", "high"), one.score, strict=True))
            for rank, one, _ in ranking
        ]
        return Merged(lead, sections, {"eyes": rows})

    def _candidates(self) -> list[Candidate]:
        standings = self.standings()
        return [Candidate(self.run.name, eyes, standings, self.validation()) for eyes in standings.scores]
