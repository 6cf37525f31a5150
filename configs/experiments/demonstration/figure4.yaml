# The entity-oriented strategies against the number of sentences.
config: protocol.yaml
corpus: ontonotes_conll
size: [15, 20, 30, 40, 50]
strategy: [none, random, popular, search]
