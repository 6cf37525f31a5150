# Table 9's OntoNotes rows.
config: table9.yaml
corpus: {name: ontonotes, train: dev.txt}
