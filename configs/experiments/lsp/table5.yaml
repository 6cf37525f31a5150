# LSPI, LC and LM of each method.
config: protocol.yaml
method: [vanilla, duplicated, lsp]
partitions: [1, 2]
