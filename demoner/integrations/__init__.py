"""Thin layers over `Tagger`, for the places where users run it."""
