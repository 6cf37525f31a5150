# Do demonstrations help? Four trainings on the embedded example corpus.
corpus: example
strategy: [none, popular]
seed: [42, 1337]
