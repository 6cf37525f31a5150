# Figure 7's OntoNotes panel.
config: figure7.yaml
corpus: {name: ontonotes, train: dev.txt}
