"""A user's own network. The stored runs hold a hash of this file, so it must never change."""

import torch


class Plain(torch.nn.Module):
    def __init__(self, inputs, actions):
        super().__init__()
        self.body = torch.nn.Sequential(torch.nn.Linear(inputs, 8), torch.nn.Tanh())
        self.actor, self.critic = torch.nn.Linear(8, actions), torch.nn.Linear(8, 1)

    def forward(self, features):
        hidden = self.body(features)
        return self.actor(hidden), self.critic(hidden)[:, 0]
