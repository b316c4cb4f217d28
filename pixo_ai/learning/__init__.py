"""Reinforcement learning over the batched table."""
