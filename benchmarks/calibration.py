"""How often entities scored 0.9 or more are right, before and after calibration on dev data."""

import argparse
import shlex
import sys

from record import record

import demoner
from demoner.evaluation.calibration import Calibration
from demoner.evaluation.scores import score
from demoner.io.readers import read_labelled
from demoner.text.sampling import fixed_sample

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("name", "--model", "--dev", "--test"):
        parser.add_argument(name)
    options = parser.parse_args()
    tagger = demoner.Tagger.from_pretrained(options.model)  # One that was trained with no dev data.
    dev = fixed_sample(read_labelled(options.dev), 100)
    test = fixed_sample(read_labelled(options.test), 400)
    held, found = (tagger.predict([item.words for item in part]) for part in (dev, test))
    calibration = Calibration.fitted([item.entities for item in dev], held)
    assert calibration
    gold, figures = [item.entities for item in test], {}
    for name, scaled in (("before", float), ("after", calibration)):
        kept = [[entity for entity in row if scaled(entity.score or 0) >= 0.9] for row in found]
        scores = score(gold, kept)
        figures[name] = {"precision": scores["precision"], "entities": sum(map(len, kept))}
    record(options.name, shlex.join(["python", *sys.argv]), figures)
