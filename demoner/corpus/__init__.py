"""Sentences and spans: reading, splitting, sampling and writing them."""
