config: protocol.yaml
corpus: [ontonotes_conll, bc5cdr]
paper_filter: true
source: [null, dslim/bert-base-NER]
baseline: {source: null}
