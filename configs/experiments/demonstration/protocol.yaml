# What the demonstration paper's experiments share: its recipe, five samples and three seeds.
config: ../../paper.yaml
corpus: [conll, ontonotes_conll, bc5cdr]
size: [25, 50]
sample: [42, 1337, 2021, 5555, 9999]
seed: [42, 1337, 2021]
