"""The lines of demoner/base/calibration.py: `fit` finds them, and `check` tests them elsewhere."""

import argparse
import json
import shlex
import sys
from dataclasses import asdict, replace
from pathlib import Path
from statistics import fmean

from base_names import from_names
from grid_tables import records_of
from record import RESULTS, ROOT, record

import demoner
from demoner import Entity, Tagger
from demoner.evaluation.calibration import Calibration
from demoner.evaluation.scores import gold_entities
from demoner.experiments.grid import read_grid
from demoner.io.labelled import read_labelled
from demoner.text.sampling import covering_sample, fixed_sample
from demoner.text.sentence import labels_of

# Each corpus' dev sentences, so many that it gives about as many entities as the others.
FITTED_ON = {"conll": 250, "wnut17": 500, "mit_movie": 200, "crossner_politics": 80}
CHECKED_ON = ("headline", "crossner")
BINS = 10


def fit(data: Path) -> dict[str, object]:
    gold = []
    predicted: dict[str, list[list[Entity]]] = {"names": [], "demonstrations": [], "training": []}
    for corpus, size in FITTED_ON.items():
        (whole,) = [*(data / corpus).glob("train.*"), *(data / corpus).glob("train_all.*")]
        train = covering_sample(read_labelled(whole), 25, 42)
        dev = fixed_sample(read_labelled(next((data / corpus).glob("dev.*"))), size)
        gold += gold_entities(dev)
        taggers = {
            "names": from_names(labels_of(train)),
            "demonstrations": Tagger.from_base(demos=train),
            "training": demoner.train(train=train),
        }
        for name, tagger in taggers.items():
            uncalibrated = replace(tagger._model.predictor, calibration=None)
            predicted[name] += [found.entities for found in uncalibrated.predict(dev)]
    return {name: asdict(Calibration.fitted(gold, found)) for name, found in predicted.items()}


def entities_in(name: str) -> list[list[dict]]:
    lines = (RESULTS / "grids" / name).read_text("utf-8").splitlines()
    return [json.loads(line)["entities"] for line in lines]


def scored_entities(files: dict[str, str]) -> list[tuple[float, bool]]:
    """Each predicted entity's score, and whether it is right."""
    scored = []
    for gold, found in zip(*map(entities_in, (files["test"], files["predictions"])), strict=True):
        spans = {(one["start"], one["end"], one["label"]) for one in gold}
        scored += [
            (one["score"], (one["start"], one["end"], one["label"]) in spans) for one in found
        ]
    return scored


def expected_error(scored: list[tuple[float, bool]]) -> float:
    """The mean distance between a bin's mean score and its precision, weighted by its size."""
    gaps = [0.0] * BINS
    for score, is_right in scored:
        gaps[min(int(score * BINS), BINS - 1)] += score - is_right
    return sum(map(abs, gaps)) / len(scored)


def check() -> dict[str, object]:
    """From the predictions that the grids leave in their folder."""
    grids = [read_grid(ROOT / f"benchmarks/grids/{name}.yaml", {}) for name in CHECKED_ON]
    records = [cell for grid in grids for cell in records_of(grid, "grids")[0]]
    runs: dict[str, dict[str, list[float]]] = {"demonstrations": {}, "training": {}}
    for cell in records:
        settings = cell["settings"]
        if settings["base"] == "auto":
            kind = "demonstrations" if settings["epochs"] == 0 else "training"
            error = expected_error(scored_entities(cell["files"]))
            runs[kind].setdefault(settings["corpus"], []).append(error)
    figures: dict[str, object] = {"fitted_on": list(FITTED_ON)}
    for kind, by_corpus in runs.items():
        figures[kind] = {
            corpus: {"error": fmean(errors), "largest_error": max(errors)}
            for corpus, errors in sorted(by_corpus.items())
        }
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=("fit", "check"))
    parser.add_argument("--data", type=Path, default=Path("data"))
    options = parser.parse_args()
    figures = fit(options.data) if options.job == "fit" else check()
    record(f"base_calibration_{options.job}", shlex.join(["python", *sys.argv]), figures)
