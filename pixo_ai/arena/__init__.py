"""Tournaments and their statistics."""
