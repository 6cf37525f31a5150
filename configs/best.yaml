# The most accurate set-up for English. Add --unlabeled FILE if you have raw text.
encoder: roberta-base
retype: true
