# Both papers' methods, from the same 25 sentences and scored on the same test sentences.
# The language model is small enough for a laptop; name another in the rows below.
corpus: conll
size: 25
sample: [42, 1337, 2021]
test_limit: 100
baseline: {llm: null, strategy: none}
rows:
  - strategy: [none, popular, kshot, lsp]
    base: none
  - llm: HuggingFaceTB/SmolLM2-360M-Instruct
    max_tokens: 48
    concurrency: 25
    method: [vanilla, lsp]
  - llm: HuggingFaceTB/SmolLM2-360M-Instruct
    max_tokens: 48
    concurrency: 25
    strategy: popular
