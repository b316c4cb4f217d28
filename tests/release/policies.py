"""What a stored policy would play, in games that do not depend on its answers."""

import copy

import pixo_ai
from pixo_ai.core.models import find_model
from pixo_ai.tasks.board.agents.loading import load_player
from tests.release.frozen.own_parts import ExactEyes
from tests.release.pins import FIRST, SECOND

# The shipped policies and the stored runs of each release, with the settings that each is asked in.
POLICIES = {
    FIRST: {
        "pretrained": {},
        "pretrained_buzzer": {"wrong_guess_penalty": 1, "players": 5},
        "pretrained_mixed_eyes": {"players": 3, "eyes": "weak"},
        "policy": {"players": 6},
        "recurrent": {},
        "pixels": {"data": "doodles", "eyes": ExactEyes()},
    },
    SECOND: {"champion": {"players": 3}, "dqn": {}},
}
REVEAL_POLICIES = {
    **{name: {"agent": name} for name in ("fixed", "stopping", "adaptive", "pretrained", "one_drawing", "own_network")},
    "pretrained on strokes": {"agent": "pretrained", "pattern": "strokes"},
}
DRAWN = ["house", "sun", "fish", "ladder"] * 2


def as_released(name):
    """Both releases had the first version of every shipped model."""
    return f"{name}.v1" if find_model(name) else name


class Shadow(pixo_ai.Agent):
    """It plays as `greedy`, and notes the policy's action under each decision's random stream."""

    keeps_games_apart = True

    def __init__(self, name):
        player = load_player(name)
        self.policy, self.needs, self.leader = player.agent, player.needs, load_player("greedy").agent
        self.noted = {}

    def prepare(self, briefing):
        self.policy.prepare(briefing)
        self.leader.prepare(briefing)

    def ask(self, decisions):
        return self.policy.act(decisions)

    def act(self, decisions):
        actions = self.ask(copy.deepcopy(decisions))
        self.noted.update(zip(decisions.streams.tolist(), actions.tolist(), strict=True))
        return self.leader.act(decisions)


def choices(name, settings, shadow=Shadow):
    agent = shadow(name)
    pixo_ai.compare([agent], "greedy", games=8, split="play_val", max_turns=80, **settings)
    return [agent.noted[stream] for stream in sorted(agent.noted)]


def episodes(agent, **settings):
    """What an agent uncovers of some single drawings."""
    played = pixo_ai.compare(agent, task="reveal", games=100, split="play_val", curve=[], **settings)
    return [episode["view"] for episode in played.episodes()]
