# The published samples, and one fixed sample of 1,000 test sentences a corpus.
# Part of OntoNotes was never labelled for entities, so it is scored under the paper's filter.
corpus: [conll, {name: ontonotes_conll, paper_filter: true}, bc5cdr]
size: 25
sample: [42, 1337, 2021]
test_limit: 1000
strategy: popular
base: none
