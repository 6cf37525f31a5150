# Domains with many fine types, from 25 sentences that cover their tags.
config: protocol.yaml
corpus: [crossner_ai, crossner_literature, crossner_politics]
sample: 42
strategy: none
base: [none, auto]
baseline: {base: none}
