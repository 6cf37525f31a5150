# Self-training on the corpus' other text, with the defaults and with configs/best.yaml.
config: protocol.yaml
strategy: none
rows:
  - unlabeled: [null, true]
  - {config: ../../configs/best.yaml, unlabeled: true}
baseline: {unlabeled: false, encoder: bert-base-cased}
