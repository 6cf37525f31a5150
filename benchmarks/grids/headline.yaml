config: protocol.yaml
sample: [42, 1337, 2021, 5555, 9999]
rows:
  - strategy: [none, popular]
  - {encoder: roberta-base, unlabeled: true}
