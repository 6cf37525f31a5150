# benchmarks/spoil_terms.py writes terms_spoiled.tsv.
config: protocol.yaml
corpus: [crossner_ai, conll, bc5cdr, crossner_politics]
sample: 42
strategy: none
terms: [null, terms.tsv, terms_spoiled.tsv]
baseline: {terms: null}
