# Folds OntoNotes' 18 types into CoNLL's four, as the demonstration paper does for label sharing.
# OntoNotes' own LOC becomes MISC.
label_map:
  PERSON: PER
  GPE: LOC
  ORG: ORG
  "*": MISC
