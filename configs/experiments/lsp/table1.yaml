# Demonstrations with and without their sentences.
config: protocol.yaml
mask_sentences: [false, true]
