config: protocol.yaml
corpus: [ontonotes_conll, bc5cdr]
paper_filter: true
source: [null, {corpus: conll, config: ../../configs/source.yaml}]
baseline: {source: null}
