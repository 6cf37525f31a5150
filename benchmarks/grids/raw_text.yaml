# Self-training on the corpus' other text, with the defaults and with configs/best.yaml.
config: protocol.yaml
sample: 42
strategy: none
rows:
  - unlabeled: [null, true]
  - {config: ../../configs/best.yaml, unlabeled: true}
baseline: {unlabeled: null, encoder: bert-base-cased}
