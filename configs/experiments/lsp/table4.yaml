# LSP against the other in-context methods.
config: protocol.yaml
rows:
  - method: [vanilla, duplicated, multi-qa, single-type, self-consistency]
  - method: lsp
    partitions: [1, 2]
