# A source model for domain adaptation (Table 3): a whole corpus, with no demonstrations.
strategy: none
swap_mentions: 0
epochs: 1
