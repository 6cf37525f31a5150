# The paper's strategies, for a tagger that starts from the base.
config: protocol.yaml
sample: 42
rows:
  - {strategy: none, base: none}
  - {strategy: [none, popular, search], base: auto}
baseline: {strategy: none, base: auto}
