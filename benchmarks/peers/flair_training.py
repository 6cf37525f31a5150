"""Flair's standard fine-tuning, then tagging. Reads a JSON job and prints the JSON result."""

import json
import sys
import tempfile
from contextlib import redirect_stdout
from importlib.metadata import version
from typing import Any


def main(job: dict[str, Any]) -> dict[str, Any]:
    import flair
    import torch
    from flair.data import Corpus, Sentence
    from flair.embeddings import TransformerWordEmbeddings
    from flair.models import SequenceTagger
    from flair.trainers import ModelTrainer

    torch.set_num_threads(job["threads"])
    flair.set_seed(job["seed"])
    train = []
    for item in job["train"]:
        train.append(sentence := Sentence(item["words"]))
        for start, end, label in item["spans"]:
            sentence[start:end].add_label("ner", label)
    corpus = Corpus(train=train, sample_missing_splits=False)
    tagger = SequenceTagger(
        embeddings=TransformerWordEmbeddings(job["encoder"], layers="-1", fine_tune=True),
        tag_dictionary=corpus.make_label_dictionary("ner", add_unk=False),
        tag_type="ner",
        use_crf=False,
        use_rnn=False,
        reproject_embeddings=False,
    )
    with tempfile.TemporaryDirectory() as scratch:
        ModelTrainer(tagger, corpus).fine_tune(
            job["output"] or scratch, learning_rate=5e-5, mini_batch_size=5, max_epochs=30
        )
    test = [Sentence(words) for words in job["test"]]
    if test:
        tagger.eval().predict(test, mini_batch_size=16)
    spans = [
        [(span[0].idx - 1, span[-1].idx, span.tag) for span in sentence.get_spans("ner")]
        for sentence in test
    ]
    versions = {name: version(name) for name in ("flair", "torch", "transformers")}
    return {"spans": spans, "versions": versions}


if __name__ == "__main__":
    with redirect_stdout(sys.stderr):  # Flair logs to the standard output that it finds on import.
        result = main(json.load(sys.stdin))
    print(json.dumps(result))
