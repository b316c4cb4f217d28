"""Drawings with what the eyes believe about each of their views."""
