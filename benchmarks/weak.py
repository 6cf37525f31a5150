"""What noisy labels add to a few true ones. `--weak` trains on them exactly as `--train` does."""

import argparse
import random
import shlex
import sys
from dataclasses import replace

from record import record

import demoner
from demoner.io.labelled import read_labelled
from demoner.labelling.choosing import unseen
from demoner.text.sampling import fixed_sample
from demoner.text.sentence import labels_of


def damaged(sentences: list[demoner.Sentence]) -> list[demoner.Sentence]:
    """A third of the entities are dropped, and a tenth of the rest get another type."""
    generator = random.Random(0)
    labels = labels_of(sentences)
    found = []
    for sentence in sentences:
        spans = [span for span in sentence.spans if generator.random() > 1 / 3]
        for index, span in enumerate(spans):
            if generator.random() < 0.1:
                others = [label for label in labels if label != span.label]
                spans[index] = replace(span, label=generator.choice(others))
        found.append(replace(sentence, spans=tuple(spans)))
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("name", "--train", "--pool", "--dev", "--encoder"):
        parser.add_argument(name)
    options = parser.parse_args()
    train = read_labelled(options.train)
    dev = fixed_sample(read_labelled(options.dev), 300)
    pool = unseen(read_labelled(options.pool), [*train, *dev])
    weak = damaged(fixed_sample(pool, 200))
    ways = {
        "train": {"train": train},
        "both as train": {"train": [*train, *weak]},
    }
    figures = {
        name: demoner.train(**data, test=dev, encoder=options.encoder).metrics["test"]["f1"]
        for name, data in ways.items()
    }
    record(options.name, shlex.join(["python", *sys.argv]), {"f1": figures})
