"""Choosing among drafts: what a choice is made on, the tactician's rule, and the learned `drafter`."""
