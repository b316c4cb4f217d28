"""People beside agents, in a study of one drawing."""

from collections import defaultdict
from collections.abc import Sequence
from operator import itemgetter
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from pixo_ai.core.arrays import fingerprint
from pixo_ai.core.intervals import Estimate, mean_share
from pixo_ai.harness.results import Row, interval, return_interval
from pixo_ai.harness.statistics import as_return, as_share, mean_return
from pixo_ai.play.reports.statistics import crossed_accuracy
from pixo_ai.play.reports.study import StudyReport
from pixo_ai.play.reports.transcripts import Transcript
from pixo_ai.play.studies.reveal import saved_agents
from pixo_ai.reports.pages import Cells, short
from pixo_ai.reports.style import MARKERS, error_bars, in_percent, panels, styled
from pixo_ai.tasks.reveal.playing import bounds_at
from pixo_ai.tasks.reveal.results import terms
from pixo_ai.tasks.reveal.tables import ends_of

PEOPLE = "people"
THEIR_VIEWS = "the eyes, on people's views"
PRIVILEGED = " (privileged)"


class RevealReport(StudyReport):
    title = "The study of one drawing"
    prefix = "reveal_"
    method = (
        "Every figure is a mean over the drawings that somebody guessed at, and a pass counts as wrong. People name "
        "the drawing themselves and agents say the eyes' best word, so the second row has the eyes name what people "
        "uncovered, which sets people's choices alone beside the agents'. People's intervals, and those of their lead "
        "over each row, cover both other participants and other drawings. An agent's cover other drawings. Each holds "
        "at 95% alone."
    )

    def __init__(self, name: str, participants: Sequence[Transcript], folders: Sequence[Path]) -> None:
        super().__init__(name, participants, folders)
        add_late_agents(participants, folders)
        named = dict.fromkeys(agent for answer in self.answers for agent in answer["agents"])
        self.agents = [agent for agent in named if all(agent in answer["agents"] for answer in self.answers)]
        self.incomplete = sorted(named.keys() - self.agents)

    def score(self) -> list[Row]:
        cost = self.labels["cost"]
        played = self._played()
        returns = {who: right - cost * opened for who, (right, opened) in played.items()}
        rows = []
        for who, (right, opened) in played.items():
            if who in (PEOPLE, THEIR_VIEWS):
                mean = as_return(crossed_accuracy(as_share(returns[who], bounds_at(cost))), bounds_at(cost))
                accuracy = crossed_accuracy(right)
            else:
                mean = mean_return(np.nanmean(returns[who], 0), bounds_at(cost))
                accuracy = mean_share(np.nanmean(right, 0))
            lead = (None, None, None) if who == PEOPLE else _lead_over(returns[PEOPLE], returns[who], cost)
            row: Row = {"who": who} | {key: self.labels[key] for key in ("pattern", "cost", "budget")}
            row["participants"], row["drawings"] = right.shape
            row["opened"] = float(np.nanmean(opened, 0).mean())
            row |= zip(("mean_return", "low", "high"), mean, strict=True)
            row |= zip(("accuracy", "accuracy_low", "accuracy_high"), accuracy, strict=True)
            row |= zip(("lead", "lead_low", "lead_high"), lead, strict=True)
            rows.append(row)
        return rows

    def _played(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """For people and for each agent: whether it was right, and the share that it uncovered."""
        opened = self.crossed(itemgetter("opened"))
        played = {
            PEOPLE: (self.crossed(itemgetter("correct")), opened),
            THEIR_VIEWS: (self.crossed(itemgetter("eyes_correct")), opened),
        }
        for agent in self.agents:
            who = f"{agent} (an agent)" if agent in played else agent
            if self.answers[0]["agents"][agent].get("privileged"):
                who += PRIVILEGED
            played[who] = self._of_agent(agent, "correct"), self._of_agent(agent, "opened")
        return played

    def _of_agent(self, agent: str, key: str) -> np.ndarray:
        return self.crossed(lambda answer: answer["agents"][agent][key])

    def cells(self, row: Row) -> Cells:
        return {
            "Who": row["who"],
            "Return (95% interval)": return_interval(row),
            "Named": interval(ends_of(row, "accuracy"), "accuracy"),
            "Uncovered": f"{row['opened']:.1%}",
            "People's lead": "" if row["lead"] is None else return_interval(ends_of(row, "lead"), "difference"),
        }

    @styled
    def figure(self) -> Figure:
        first = self.scores[0]
        figure, axes = panels(
            f"People and agents on the same drawings, at {terms(first)} with pattern={short(first['pattern'])}\n"
            f"{first['participants']} participant(s), {first['drawings']} drawings; 95% intervals",
            width=7,
        )
        for place, row in enumerate(self.scores):
            values, arms = error_bars([(row["accuracy"], row["accuracy_low"], row["accuracy_high"])])
            look = {"fmt": MARKERS[place % len(MARKERS)], "capsize": 2, "elinewidth": 0.7}
            if place >= len(MARKERS):  # the markers and colours come round again, and the first are people's
                look["fillstyle"] = "none"
            axes.errorbar(row["opened"], values, arms, label=short(row["who"]), **look)
        axes.set(xlabel="Share uncovered", ylabel="Named rightly", xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
        in_percent(axes.xaxis)
        in_percent(axes.yaxis)
        figure.legend(loc="outside right center")
        return figure

    def finding(self) -> str:
        people, _, *agents = self.scores
        honest = [row for row in agents if not row["who"].endswith(PRIVILEGED)]
        if not honest:
            return ""
        best = max(honest, key=itemgetter("mean_return"))
        return (
            f"At {terms(best)} with pattern={best['pattern']}, people return {return_interval(people)}, and the best "
            f"agent, {best['who']}, {return_interval(best)}."
        )

    def question(self, answer: Row) -> Row:
        regions = {"open": " ".join(map(str, answer["open"]))}
        return regions | {column: answer[column] for column in ("trial", "drawing", "word", "opened")}

    def caveats(self) -> list[str]:
        caveats = super().caveats()
        if self.incomplete:
            caveats.append(
                f"{', '.join(self.incomplete)} did not play all the drawings of {self.name}, and so has no row. Start "
                "that study's server once with each --agent."
            )
        return caveats


def add_late_agents(participants: Sequence[Transcript], folders: Sequence[Path]) -> None:
    """Give each answer the results of the agents that joined its study after it was given."""
    by_design = defaultdict(list)
    for participant in participants:
        by_design[fingerprint(participant.design)].append(participant)
    for alike in by_design.values():
        saved: dict[int, Row] = defaultdict(dict)
        for folder in folders:
            for trial, played in enumerate(saved_agents(folder, alike[0].design)):
                saved[trial] |= played
        for answer in (answer for participant in alike for answer in participant.answers):
            for agent, played in saved[answer["trial"]].items():
                answer["agents"].setdefault(agent, played)


def _lead_over(ours: np.ndarray, theirs: np.ndarray, cost: float) -> Estimate:
    reach = 1 + cost  # of a difference of two returns, either way
    return Estimate(*(2 * reach * end - reach for end in crossed_accuracy((ours - theirs + reach) / (2 * reach))))
