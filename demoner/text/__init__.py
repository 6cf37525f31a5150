"""Sentences and spans, tag schemes, and raw text to words and sentences."""
