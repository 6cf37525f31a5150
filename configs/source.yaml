# A source model for domain adaptation: one plain pass over a whole corpus, with every layer.
strategy: none
epochs: 1
learning_rate: 5e-5
head_learning_rate: 1e-3
layer_decay: 1
drop_layers: 0
average: 0
swap_mentions: 0
dropout: 0.1
head_dropout: 0
embedding_noise: 0
margin: 0
