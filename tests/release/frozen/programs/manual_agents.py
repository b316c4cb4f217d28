import numpy as np

from pixo_ai import Action, Agent, Decisions


class MyAgent(Agent):
    def act(self, decisions: Decisions) -> np.ndarray:
        scores = np.zeros(decisions.mask.shape)
        closed = 4 - decisions["open"].sum(2)
        is_others = 1 - decisions["drawer"][:, :, 0]
        is_unseen = 1 - (decisions["seen"] * decisions["face"][:, None, :4]).sum(2)
        scores[:, Action.DOOR : Action.PUSH] = is_others * is_unseen * closed
        scores[:, Action.GUESS : Action.PASS] = decisions["belief"][:, :, 0] * np.where(closed, closed, 4)
        scores[~decisions.mask] = -1
        return decisions.sample(scores == scores.max(1, keepdims=True))

import pixo_ai

print(pixo_ai.compare([MyAgent(), "information"], field="greedy", games=1000, split="play_val"))
