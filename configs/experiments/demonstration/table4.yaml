# All seven templates, with more sentences.
config: protocol.yaml
size: [50, 100, 150, 200]
rows:
  - strategy: none
  - strategy: popular
    template: [no-context, context, lexical, structure, context-all, lexical-all, structure-all]
