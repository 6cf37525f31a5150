# The number of partitions. The range is our choice.
config: protocol.yaml
method: [vanilla, lsp]
partitions: [1, 2, 3, 4, 5]
