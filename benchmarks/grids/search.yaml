config: protocol.yaml
corpus: bc5cdr
sample: 42
dev: dev_300.txt
try_nothing: false
rows:
  - strategy: popular
  - strategy: search
    search: [fast, exhaustive]
baseline: {strategy: popular}
