# LSPI, LC and LM against the shots: the cells of Table 8.
config: table8.yaml
