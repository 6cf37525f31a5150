# The whole training files of Liu et al., "CrossNER: Evaluating Cross-Domain Named Entity Recognition".
# Clone zliucr/CrossNER, and give --data CrossNER/ner_data.
corpus: [politics, science, music, literature, ai]
seed: [42, 43, 44]
rows:
  - {strategy: [none, popular], base: [none, auto]}
  - config: ../best.yaml
