"""F1 and speed from raw text to entities, for demoner's models and spaCy's."""

import argparse
import shlex
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import spacy
from record import record

from demoner import Entity, Tagger
from demoner.corpus.readers import read_labelled
from demoner.corpus.sampling import fixed_sample
from demoner.evaluation.scores import score

Tag = Callable[[list[str]], list[list[Entity]]]


def loaded(folder: str) -> Tag:
    if not Path(folder, "config.cfg").exists():
        return Tagger.from_pretrained(folder).predict
    nlp = spacy.load(folder)
    return lambda texts: [
        [Entity(span.start_char, span.end_char, span.text, span.label_) for span in doc.ents]
        for doc in nlp.pipe(texts)
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name")
    parser.add_argument("folders", nargs="+", help="the teacher first")
    parser.add_argument("--test", required=True)
    options = parser.parse_args()
    test = fixed_sample(read_labelled(options.test), 1000)
    texts, words = [item.text for item in test], sum(len(item.words) for item in test)
    figures: dict[str, dict[str, float]] = {}
    for folder in options.folders:
        seconds: list[float] = []
        while sum(seconds) < 10 and len(seconds) < 5:
            tag = loaded(folder)  # Anew each time, since taggers remember the words they have seen.
            tag(["Ada left."])
            started = time.perf_counter()
            found = tag(texts)
            seconds.append(time.perf_counter() - started)
        f1 = score([item.entities for item in test], found)["f1"]
        figures[folder] = {"f1": f1, "words_a_second": words / median(seconds)}
    record(options.name, shlex.join(["python", *sys.argv]), {"taggers": figures})
