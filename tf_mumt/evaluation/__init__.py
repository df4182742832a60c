"""Scores and the health of each direction."""
