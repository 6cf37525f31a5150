"""The BERT-CRF, its inputs, its decoding and its folder."""
