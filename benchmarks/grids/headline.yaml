config: protocol.yaml
sample: [42, 1337, 2021, 5555, 9999]
rows:
  - strategy: [none, popular]
  - {strategy: none, base: auto, epochs: [0, null]}
baseline: {strategy: none, base: none, epochs: null}
