# A source model for domain adaptation: one plain pass over a whole corpus, with every layer.
strategy: none
epochs: 1
learning_rate: 5e-5
layer_decay: 1
drop_layers: 0
average: 0
swap_mentions: 0
embedding_noise: 0
margin: 0
