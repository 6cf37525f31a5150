# The ten 5-shot splits of Huang et al., "Few-Shot Named Entity Recognition: A Comprehensive Study".
# Clone few-shot-NER-benchmark/BaselineCode, and give --data BaselineCode/data.
# For another of its corpora, add --set corpus=FOLDER. conll2003 first needs your own test.ner.
corpus: WNUT17
train: few_shot_5_{sample}.words
sample: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
encoder: roberta-base
rows:
  - strategy: [none, popular]
  - {strategy: none, unlabeled: train.words}
baseline: {strategy: none, unlabeled: false}
