"""A batch of games on a deck: observations, masks, rewards and pictures."""
