"""The syntax that labelled data, texts and term lists share: JSON, tables and data sets."""
