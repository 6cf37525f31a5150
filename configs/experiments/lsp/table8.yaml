# F1 against the shots.
config: protocol.yaml
shots: [1, 3, 5, 7]
baseline: {shots: 1}
