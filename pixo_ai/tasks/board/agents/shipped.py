"""The board game's agents that come as files."""

from pixo_ai.core.paths import shipped

PRETRAINED = ("pretrained", "pretrained_buzzer", "pretrained_mixed_eyes", "champion")
POLICIES = {name: shipped(f"data/embedded/policies/{name}.safetensors") for name in PRETRAINED}
DRAFTER = shipped("data/embedded/drafter.safetensors")
