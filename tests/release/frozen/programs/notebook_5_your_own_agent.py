import numpy as np

import pixo_ai
from pixo_ai import Action


class Anything(pixo_ai.Agent):
    def act(self, decisions):
        return decisions.sample(decisions.mask)


pixo_ai.compare([Anything()], field="greedy", split="play_val")

# %%
class Guesser(pixo_ai.Agent):
    def scores(self, decisions):
        scores = np.zeros(decisions.mask.shape)
        closed = 4 - decisions["open"].sum(2)
        scores[:, Action.GUESS : Action.PASS] = decisions["belief"][:, :, 0] * np.where(closed, closed, 4)
        return scores

    def act(self, decisions):
        scores = np.where(decisions.mask, self.scores(decisions), -np.inf)
        return decisions.sample(scores == scores.max(1, keepdims=True))  # a tie is drawn by lot


pixo_ai.compare([Guesser()], field="greedy", split="play_val")

# %%
class Closer(Guesser):
    def scores(self, decisions):
        scores = super().scores(decisions)
        rolled = decisions["face"][:, None, :4]
        is_open, is_seen = (decisions["open"] * rolled).sum(2), (decisions["seen"] * rolled).sum(2)
        confidence, closed = decisions["belief"][:, :, 0], 4 - decisions["open"].sum(2)
        hope = confidence + (1 - is_seen) * 0.35 * (1 - confidence)
        is_others = 1 - decisions["drawer"][:, :, 0]
        scores[:, Action.DOOR : Action.PUSH] = is_others * hope * (closed + 2 * is_open - 1)
        forward = decisions["face"][:, 4:5] - decisions["face"][:, 5:6]
        scores[:, Action.PUSH : Action.PUSH_BY_SHORTCUT] = 1 + forward * decisions["steps_left"][:, 1:]
        return scores


pixo_ai.compare([Closer()], field="greedy", split="play_val")

# %%
from pixo_ai.views.match_plots import win_rates

agents = [Anything(), Guesser(), Closer(), "information", "tactician", "pretrained"]
win_rates(pixo_ai.compare(agents, field="greedy", games=4000).results())
