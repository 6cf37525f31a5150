"""What retyping and term lists add to one trained tagger."""

import argparse
import random
import shlex
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import torch
from record import record

from demoner.demonstrations.label_words import label_words
from demoner.evaluation.scored_sets import read_test
from demoner.evidence.retyping import Retyper
from demoner.io.readers import read_labelled
from demoner.model.masked_lm import MaskedLM
from demoner.settings import ReadSettings, resolve
from demoner.store import folder
from demoner.text.terms import TermList


def spoiled(terms: TermList) -> TermList:
    """The same terms, with a tenth of their types wrong."""
    rows = [[term, label] for label, found in terms.by_type.items() for term in found]
    generator = random.Random(0)
    for row in generator.sample(rows, len(rows) // 10):
        row[1] = generator.choice([label for label in terms.by_type if label != row[1]])
    return TermList({label: [a for a, b in rows if b == label] for label in terms.by_type})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name")
    parser.add_argument("--model", type=Path, required=True, help="its training file is read too")
    parser.add_argument("--test", required=True)
    parser.add_argument("--terms")
    parser.add_argument("--paper-filter", action="store_true")
    options = parser.parse_args()
    model = folder.load(options.model, device := torch.device("cpu"))
    plain, reading = replace(model.predictor, retyper=None), ReadSettings()
    network = plain.network
    test = read_test(options.test, reading, network.labels, options.paper_filter, 1000)

    # Every variant has the same tag scores, so the encoder runs once.
    emissions = cache(network.emissions)
    network.emissions = lambda sentences, demos, _: emissions(tuple(sentences), tuple(demos))
    retyper = model.predictor.retyper or Retyper.fitted(
        MaskedLM(model.settings["encoder"], device),
        read_labelled(model.settings["train"]),
        label_words(network.labels, resolve()),
    )
    variants = {"plain": plain, "retyped": replace(plain, retyper=retyper)}
    if options.terms:
        variants["terms"] = plain.with_terms(options.terms, reading)
        variants["spoiled"] = replace(plain, terms=tuple(map(spoiled, variants["terms"].terms)))
    f1 = {name: predictor.score(test)["f1"] for name, predictor in variants.items()}
    figures = {name: model.settings[name] for name in ("train", "encoder", "strategy")}
    figures |= {"sentences": len(test), "f1": f1}
    record(options.name, shlex.join(["python", *sys.argv]), figures)


if __name__ == "__main__":
    main()
