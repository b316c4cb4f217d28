"""Matches, and what they found."""
