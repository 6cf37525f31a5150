# Wrong labels in the demonstrations.
config: protocol.yaml
label_accuracy: [1.0, 0.75, 0.5, 0.25, 0.0]
baseline: {label_accuracy: 1.0}
