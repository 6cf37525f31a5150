# The correlation of LM with F1: the cells of Table 8.
config: table8.yaml
