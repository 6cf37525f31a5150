# A tagger, a language model and another system, on the sentences of both_papers.yaml.
corpus: conll
size: 25
sample: 42
test_limit: 100
baseline: {llm: null, strategy: none}
rows:
  - {strategy: none, base: none}
  - {llm: HuggingFaceTB/SmolLM2-360M-Instruct, max_tokens: 48, concurrency: 25}
  - {system: Flair, predictions: "flair_{size}_{sample}.jsonl"}
