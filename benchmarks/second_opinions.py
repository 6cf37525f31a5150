"""What retyping adds to one trained tagger."""

import argparse
import shlex
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import torch
from record import record

from demoner.demonstrations.label_words import label_words
from demoner.evaluation.scored_sets import read_test
from demoner.evaluation.scores import gold_entities, score
from demoner.evidence.retyping import Retyper
from demoner.io.labelled import read_labelled
from demoner.model.masked_lm import MaskedLM
from demoner.settings import ReadSettings, resolve
from demoner.store import folder
from demoner.store.model import LoadedModel

CPU = torch.device("cpu")


def retyper_of(model: LoadedModel, train: str) -> Retyper:
    """The model's own, or else the one that `--retype` would have given it."""
    for evidence in model.predictor.evidence:
        if isinstance(evidence, Retyper):
            return evidence
    masked_lm = MaskedLM(model.settings["encoder"], CPU)
    names = label_words(model.predictor.network.labels, resolve())
    return Retyper.fitted(masked_lm, read_labelled(train), names)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name")
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--train", required=True, help="the file that the model was trained on")
    parser.add_argument("--test", required=True)
    parser.add_argument("--paper-filter", action="store_true")
    options = parser.parse_args()
    model = folder.load(options.model, CPU)
    network = model.predictor.network
    test = read_test(options.test, ReadSettings(), network.labels, options.paper_filter, 1000)

    # Both variants have the same tag scores, so the encoder runs once.
    emissions = cache(network.emissions)
    network.emissions = lambda sentences, demos, _: emissions(tuple(sentences), tuple(demos))
    plain = replace(model.predictor, evidence=())
    retyped = plain.with_evidence(retyper_of(model, options.train))
    f1 = {}
    for name, predictor in {"plain": plain, "retyped": retyped}.items():
        predicted = [prediction.entities for prediction in predictor.predict(test)]
        f1[name] = score(gold_entities(test), predicted)["f1"]
    figures = {
        "train": options.train,
        "encoder": model.settings["encoder"],
        "strategy": model.settings["strategy"],
        "sentences": len(test),
        "f1": f1,
    }
    record(options.name, shlex.join(["python", *sys.argv]), figures)


if __name__ == "__main__":
    main()
