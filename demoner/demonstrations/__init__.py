"""Choosing demonstrations, and rendering them as words."""
