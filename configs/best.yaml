# More accurate than the default, for English. docs/training.md compares set-ups for raw text.
encoder: roberta-base
retype: true
