"""F1 as sentences are chosen and labelled, against random choice. Gold labels play the person."""

import argparse
import random
import shlex
import sys
from dataclasses import replace
from itertools import accumulate
from typing import Any

from record import record

import demoner
from demoner.io.labelled import read_labelled
from demoner.labelling.choosing import first_batch, next_batch, unseen
from demoner.store.model import LoadedModel
from demoner.text.sampling import fixed_sample


def words(sentences: list[demoner.Sentence]) -> int:
    return sum(len(sentence.words) for sentence in sentences)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("name", "--pool", "--dev", "--encoder"):
        parser.add_argument(name)
    parser.add_argument("--sizes", type=int, nargs="+", default=[25, 50, 100])
    options = parser.parse_args()
    dev = fixed_sample(read_labelled(options.dev), 300)
    pool = fixed_sample(unseen(read_labelled(options.pool), dev), 5_000)
    runs: list[dict[str, Any]] = []

    def trained(method: str, size: int, sentences: list[demoner.Sentence]) -> LoadedModel:
        tagger = demoner.train(train=sentences, test=dev, encoder=options.encoder)
        f1 = tagger.metrics["test"]["f1"]
        runs.append({"method": method, "size": size, "words": words(sentences), "f1": f1})
        print(runs[-1], flush=True)
        return tagger._model

    shuffled = random.Random(42).sample(pool, len(pool))
    model = None
    labelled: list[demoner.Sentence] = []
    for size in options.sizes:
        left = fixed_sample(unseen(pool, labelled), 500 if model else 0, size)
        raw = [replace(sentence, spans=()) for sentence in left]
        count = size - len(labelled)
        if model:
            chosen = next_batch(raw, model.predictor.predict(raw), count, labelled)
        else:
            chosen = first_batch(raw, count)
        labelled += [left[index] for index in chosen]
        model = trained("chosen", size, labelled)
        trained("random", size, shuffled[:size])
        if size == 50:
            totals = accumulate(len(sentence.words) for sentence in shuffled)
            enough = next(n for n, total in enumerate(totals, 1) if total >= words(labelled))
            trained("random, as many words", size, shuffled[:enough])
    record(options.name, shlex.join(["python", *sys.argv]), {"runs": runs})


if __name__ == "__main__":
    main()
