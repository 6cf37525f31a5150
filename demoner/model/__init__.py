"""The BERT-CRF: from a sentence to its tag scores."""
