# Self-training on the corpus' other text: the defaults, the headline grid's best row, and configs/best.yaml.
config: protocol.yaml
sample: 42
strategy: none
rows:
  - unlabeled: [null, true]
  - {encoder: roberta-base, strategy: popular, unlabeled: true}
  - {config: ../../configs/best.yaml, unlabeled: true}
baseline: {unlabeled: null, encoder: bert-base-cased}
