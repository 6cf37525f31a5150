# Figure 9's OntoNotes panel.
config: figure9.yaml
corpus: {name: ontonotes, train: dev.txt}
