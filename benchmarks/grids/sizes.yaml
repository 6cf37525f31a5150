config: protocol.yaml
size: [50, 200]
strategy: [none, popular]
