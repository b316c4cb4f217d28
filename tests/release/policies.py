"""What a stored policy would play, in games that do not depend on its answers."""

import copy

import pixo_ai
from pixo_ai.agents.loading import load_player
from tests.release.frozen.own_parts import ExactEyes

# The shipped policies, and the release's runs under `frozen/stored`, with the settings that each is asked in.
POLICIES = {
    "pretrained": {},
    "pretrained_buzzer": {"wrong_guess_penalty": 1, "players": 5},
    "pretrained_mixed_eyes": {"players": 3, "eyes": "weak"},
    "policy": {"players": 6},
    "recurrent": {},
    "pixels": {"data": "doodles", "eyes": ExactEyes()},
}


class Shadow(pixo_ai.Agent):
    """It plays as `greedy`, and notes the policy's action under each decision's random stream."""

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


def choices(name, shadow=Shadow):
    agent = shadow(name)
    pixo_ai.compare([agent], "greedy", games=8, split="play_val", max_turns=80, **POLICIES[name])
    return [agent.noted[stream] for stream in sorted(agent.noted)]
