config: protocol.yaml
corpus: conll
dev: dev_300.txt
try_nothing: false
strategy: [none, noise, random, popular, search, sbert, bertscore, kshot, lsp]
