config: protocol.yaml
corpus: bc5cdr
sample: 42
dev: dev_300.txt
rows:
  - strategy: popular
  - strategy: search
    search: [fast, exhaustive]
baseline: {strategy: popular}
