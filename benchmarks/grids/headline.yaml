config: protocol.yaml
sample: [42, 1337, 2021, 5555, 9999]
strategy: [none, popular]
