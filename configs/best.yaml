# More accurate than the default, for English. It gains more with --unlabeled.
encoder: roberta-base
retype: true
