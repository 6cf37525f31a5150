"""Choosing what to label, and keeping a person's answers."""
