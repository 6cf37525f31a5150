"""Teaching an encoder, on many labelled corpora, to read demonstrations."""
