# Table 2's rows, adapted from a tagger trained on all of CoNLL.
config: table2.yaml
corpus: [ontonotes_conll, bc5cdr]
source: {corpus: conll, recipe: paper}
