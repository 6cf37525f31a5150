# Figure 8's OntoNotes panel.
config: figure8.yaml
corpus: {name: ontonotes, train: dev.txt}
