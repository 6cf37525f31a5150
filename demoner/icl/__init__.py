"""In-context learning: demonstrations in the prompt of a language model."""
