"""The baselines of the task of one drawing. `docs/reveal.md` says how each plays. They say the eyes' best word."""

from typing import cast

import numpy as np

from pixo_ai.core.errors import check_flag
from pixo_ai.harness.agents import TaskDecisions
from pixo_ai.tasks.reveal.agents.fits import gains_fit, order_fit
from pixo_ai.tasks.reveal.agents.orders import share_of
from pixo_ai.tasks.reveal.agents.protocol import RevealBriefing
from pixo_ai.tasks.reveal.agents.stopping import StoppingChain
from pixo_ai.tasks.reveal.viewers import NO_WORD, TRUE_PROBABILITY, Viewer


class Baseline:
    reads_beliefs = True

    def prepare(self, briefing: RevealBriefing) -> None:
        self.rules = briefing.rules
        self.pattern = briefing.rules.pattern

    def toward(self, views: np.ndarray, decisions: TaskDecisions) -> np.ndarray:
        """Uncover what each view still lacks, and then guess."""
        lacking = self.pattern.open_in(views) & (decisions["open"] == 0)
        return np.where(lacking.any(1), lacking.argmax(1), self.rules.guess)


class Fitted(Baseline):
    """A baseline that is fitted on `play_train`.

    Args:
        refit: Whether to fit it on the data in play even where we ship a fit.
    """

    def __init__(self, refit: bool = False) -> None:
        self.refit = check_flag("refit", refit)

    def or_guess(
        self, regions: np.ndarray, chain: StoppingChain, decisions: TaskDecisions, promises: np.ndarray
    ) -> np.ndarray:
        """The regions, where the budget or the chain says to go on."""
        opened = np.count_nonzero(decisions["open"], 1)
        if self.rules.budget is not None:
            return np.where(opened < self.rules.budget, regions, self.rules.guess)
        costs, which = np.unique(decisions["cost"][:, 0], return_inverse=True)
        goes_on = np.array([chain.goes_on(cost) for cost in costs])
        states = chain.states(opened, decisions["belief"][:, 0], promises)
        return np.where(goes_on[which, opened, states], regions, self.rules.guess)


class Random(Baseline):
    """Any closed region or the guess, each as likely as another. With no eyes, its guess is any word."""

    reads_beliefs = False

    def act(self, decisions: TaskDecisions) -> np.ndarray:
        if "belief" in decisions.slices:
            return decisions.sample(decisions.mask[:, : self.rules.guess + 1])
        weights = decisions.mask.astype(np.float64)
        words = weights[:, self.rules.guess + 1 :]
        words /= words.shape[1]
        return decisions.sample(weights)


class Fixed(Fitted):
    """The same regions of every drawing: those that return the most at this cost."""

    def prepare(self, briefing: RevealBriefing) -> None:
        super().prepare(briefing)
        self.views = order_fit(briefing.training, self.refit).views

    def act(self, decisions: TaskDecisions) -> np.ndarray:
        costs, which = np.unique(decisions["cost"][:, 0], return_inverse=True)
        return self.toward(np.array([self.views.best(cost, self.rules.budget) for cost in costs])[which], decisions)


class Stopping(Fitted):
    """The best fixed order, for as long as going on is worth its cost."""

    def prepare(self, briefing: RevealBriefing) -> None:
        super().prepare(briefing)
        views, self.chain = order_fit(briefing.training, self.refit)
        self.order = np.append(views.order, self.rules.guess)

    def act(self, decisions: TaskDecisions) -> np.ndarray:
        regions = self.order[np.count_nonzero(decisions["open"], 1)]
        return self.or_guess(regions, self.chain, decisions, np.zeros(len(decisions)))


class Adaptive(Fitted):
    """The region that is predicted to tell the most, for as long as going on is worth its cost."""

    def prepare(self, briefing: RevealBriefing) -> None:
        super().prepare(briefing)
        self.network, words, self.chain = gains_fit(briefing.training, self.refit)
        known = {word: number for number, word in enumerate(words)}
        self.numbers = np.array([*(known.get(word, NO_WORD) for word in briefing.words), NO_WORD])

    def act(self, decisions: TaskDecisions) -> np.ndarray:
        from pixo_ai.tasks.reveal.agents.gains import Seen, choose

        features = decisions["features"] if self.network.sizes["features"] else decisions.observation[:, :0]
        candidates = self.numbers[decisions["candidates"].astype(np.int64)]
        seen = Seen(decisions["open"] > 0, decisions["belief"], candidates, features)
        # Under a budget a region takes up one place, whatever its size.
        prices = self.pattern.shares if self.rules.budget is None else np.ones(self.pattern.regions)
        regions, promises = choose(self.network, seen, decisions.mask[:, : self.rules.guess], prices)
        return self.or_guess(regions, self.chain, decisions, promises)


class Oracle(Baseline):
    """It knows the word, and takes the cheapest view in which the eyes name it, if that pays.

    A deck's views are searched in full. On a grid it adds the cell that does most for the word until the eyes say it,
    so there it falls short of the best that hindsight could do.
    """

    privileged = True

    def prepare(self, briefing: RevealBriefing) -> None:
        super().prepare(briefing)
        self.hidden = cast(Viewer, briefing.hidden)
        self.targets = np.zeros(briefing.capacity, np.int64)

    def act(self, decisions: TaskDecisions) -> np.ndarray:
        if len(new := cast(np.ndarray, decisions.state)[decisions.new_game]):
            self.targets[decisions.games[decisions.new_game]] = self.best_views(new["drawing"], new["cost"])
        return self.toward(self.targets[decisions.games], decisions)

    def best_views(self, drawings: np.ndarray, costs: np.ndarray) -> np.ndarray:
        if self.pattern.views:
            views = np.tile(self.pattern.views, (len(drawings), 1))
        else:
            views = np.stack([np.zeros_like(drawings), self.greedy_views(drawings)], 1)
        returns = self.hidden.is_right(drawings, self.hidden.survey(drawings, views)).astype(np.float64)
        returns -= (costs[:, None] + 1e-9) * share_of(self.pattern, views)  # of two free views, the smaller
        if self.rules.budget is not None:
            returns[np.bitwise_count(views) != self.rules.budget] = -np.inf
        return views[np.arange(len(views)), returns.argmax(1)]

    def greedy_views(self, drawings: np.ndarray) -> np.ndarray:
        views = np.zeros_like(drawings)
        rows = np.arange(len(drawings))
        budget = self.rules.budget
        for step in range(self.pattern.regions if budget is None else budget):
            closed = (~self.pattern.open_in(views[rows])).nonzero()[1].reshape(len(rows), -1)
            larger = views[rows, None] | 1 << closed
            survey = self.hidden.survey(drawings[rows], larger)
            is_right = self.hidden.is_right(drawings[rows], survey) & (budget is None or step + 1 == budget)
            views[rows] = larger[np.arange(len(rows)), (survey[..., TRUE_PROBABILITY] + is_right).argmax(1)]
            if not len(rows := rows[~is_right.any(1)]):
                break
        return views
