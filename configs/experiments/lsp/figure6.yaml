# Figure 10's OntoNotes panel.
config: figure10.yaml
corpus: {name: ontonotes, train: dev.txt}
