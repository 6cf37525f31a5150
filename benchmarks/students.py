"""F1 and speed from raw text to entities, for the models that `distilling.py` trained."""

import argparse
import os
import shlex
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import spacy
import torch
from contestants import Peer
from limit import matrix_rate
from record import read_record, record
from tagging import limits

from demoner import Entity, Tagger
from demoner.evaluation.scores import gold_entities, score
from demoner.io.labelled import read_labelled
from demoner.text.sampling import fixed_sample

Tag = Callable[[list[str]], list[list[Entity]]]

_OURS = [f"{name}{form}" for name in ("teacher", "student") for form in ("", "-onnx", "-int8")]
_SPACY = ["spacy-25", "spacy-taught"]
_ROUNDS = 3


def loaded(folder: Path) -> Tag:
    if folder.name in _OURS:
        return Tagger.from_pretrained(folder, device="cpu").predict
    nlp = spacy.load(folder / "model-last")
    return lambda texts: [
        [Entity(span.start_char, span.end_char, span.text, span.label_) for span in doc.ents]
        for doc in nlp.pipe(texts)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name")
    parser.add_argument("runs", type=Path, help="the output of distilling.py")
    parser.add_argument("--test", required=True)
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--peers", help="the Python of the peers' environment")
    parser.add_argument("--flair", nargs=2, metavar=("MODEL", "RECORD"), help="to time, and its F1")
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    os.environ["OMP_NUM_THREADS"] = str(options.threads)
    test = fixed_sample(read_labelled(options.test), 1000)
    texts = [item.text for item in test]
    gold = gold_entities(test)
    rates: dict[str, list[int]] = {}

    def count(name: str, sentences: slice, seconds: float) -> None:
        words = sum(len(item.words) for item in test[sentences])
        rates.setdefault(name, []).append(round(words / seconds))

    flair = options.flair and Peer(options.peers, "flair", options.flair[0], options.threads)
    found: dict[str, list[list[Entity]]] = {}
    matrix_rates = []
    for number in range(_ROUNDS):  # They take turns, so that a slow minute slows them all.
        # A slow tagger does a third of the text in each round, and a fast one all of it.
        third = slice(number * len(test) // _ROUNDS, (number + 1) * len(test) // _ROUNDS)
        matrix_rates.append(matrix_rate())
        for name in _OURS + _SPACY:
            tag = loaded(options.runs / name)  # Anew, as taggers remember the words they have seen.
            tag(["Ada left."])
            part = third if name.startswith("teacher") else slice(0, None)
            started = time.perf_counter()
            found.setdefault(name, [])[part] = tag(texts[part])
            count(name, part, time.perf_counter() - started)
        if flair:
            flair(["Ada left."], 16)
            count("flair", third, flair(texts[third], 16))
    f1 = {name: score(gold, entities)["f1"] for name, entities in found.items()}
    if flair:
        f1["flair"] = read_record(options.flair[1])["test"]["f1"]
    taggers = {
        name: {"f1": f1[name], "words_a_second": median(rounds), "rounds": rounds}
        for name, rounds in rates.items()
    }
    figures = {"spacy": spacy.__version__, "threads": options.threads, "taggers": taggers}
    words = [list(item.words) for item in test]
    least = limits(options.runs / "teacher", words, median(matrix_rates))["seconds"]
    figures["limit"] = {
        "gflops": [round(rate / 1e9, 1) for rate in matrix_rates],
        "words_a_second": round(sum(map(len, words)) / least),
    }
    record(options.name, shlex.join(["python", *sys.argv]), figures)


if __name__ == "__main__":
    main()
