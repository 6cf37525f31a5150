# Raw text as the demonstration, with no self-training.
config: protocol.yaml
sample: 42
rows:
  - strategy: none
  - {strategy: [related, unrelated], unlabeled: true, rounds: 0}
