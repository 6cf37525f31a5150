config: protocol.yaml
corpus: conll
dev: dev_300.txt
strategy: [none, noise, random, popular, search, sbert, bertscore, kshot, lsp]
