"""Scores, the kinds of mistake, and intervals."""
