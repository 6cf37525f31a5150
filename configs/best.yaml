# The most accurate for English of the taggers with no base. It gains more with --unlabeled.
encoder: roberta-base
retype: true
