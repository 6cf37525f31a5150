"""The base tagger, which has learnt to find whatever types its demonstration names and shows."""
