"""From labelled sentences to a tagger."""
