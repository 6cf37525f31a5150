"""A tagger behind HTTP, in Label Studio and in spaCy."""
