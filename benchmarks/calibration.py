"""How often entities scored 0.9 or more are right, before and after calibration on dev data."""

import argparse
import shlex
import sys

from record import record

import demoner
from demoner.evaluation.calibration import Calibration
from demoner.evaluation.scores import gold_entities, score
from demoner.io.labelled import read_labelled
from demoner.text.sampling import fixed_sample

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("name", "--model", "--dev", "--test"):
        parser.add_argument(name)
    options = parser.parse_args()
    tagger = demoner.Tagger.from_pretrained(options.model)  # One that was trained with no dev data.
    dev = fixed_sample(read_labelled(options.dev), 100)
    test = fixed_sample(read_labelled(options.test), 400)
    on_dev = tagger.predict([sentence.words for sentence in dev])
    on_test = tagger.predict([sentence.words for sentence in test])
    calibration = Calibration.fitted(gold_entities(dev), on_dev)
    assert calibration, "too few entities were predicted on dev"
    figures = {}
    for name, scaled in (("before", float), ("after", calibration)):
        kept = [[entity for entity in row if scaled(entity.score or 0) >= 0.9] for row in on_test]
        scores = score(gold_entities(test), kept)
        figures[name] = {"precision": scores["precision"], "entities": sum(map(len, kept))}
    record(options.name, shlex.join(["python", *sys.argv]), figures)
