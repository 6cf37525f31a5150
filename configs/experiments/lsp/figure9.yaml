# The share of the types in a subset.
config: protocol.yaml
method: lsp
partitions: 1
proportion: [0.1, 0.2, 0.3, 0.4, 0.5]
baseline: {proportion: 0.5}
