# The fast recipe without each of its parts, on dev sentences.
config: protocol.yaml
sample: 42
test: dev.txt
rows:
  - {}
  - strategy: none
  - head_start: random
  - factor_head: false
  - swap_mentions: 0
  - recase: false
  - word_state: first
  - drop_layers: 0
  - average: 0
  - {embedding_noise: 0, dropout: 0.1, head_dropout: 0}
  - margin: 0
  - outside_bias: 0
