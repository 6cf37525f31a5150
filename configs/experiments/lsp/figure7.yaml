# Duplicated demonstrations. The range is our choice.
config: protocol.yaml
method: [vanilla, duplicated]
duplicates: [1, 2, 3, 4]
