# In-domain: every strategy and template.
config: protocol.yaml
rows:
  - strategy: none
  - strategy: [sbert, bertscore]
    template: [lexical, context]
  - strategy: [random, popular, search]
    template: [no-context, lexical, context]
