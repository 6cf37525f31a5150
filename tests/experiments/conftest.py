import csv

import pytest
import yaml

from demoner.experiments.cells import Cell
from demoner.experiments.records import Results
from tests.helpers import TINY

QUICK = {"encoder": TINY, "epochs": 1, "threads": 1, "test_limit": 20, "device": "cpu"}


@pytest.fixture
def experiment(cli, write):
    def run(*flags, **grid):
        path = write(yaml.safe_dump(QUICK | grid), "grid.yaml")
        return cli("experiment", path, "--output", "out", *flags)

    return run


@pytest.fixture
def store(tmp_path):
    """Write a record with a given score, as a finished cell does."""
    results = Results(tmp_path / "out")
    results.describe("trial", None)

    def write(f1, test_hash="a" * 64, lm=None, types=(), **settings):
        cell = Cell.of(({} if "llm" in settings else {"strategy": "popular"}) | settings)
        train = {"hash": str(cell.data.sample), "records": settings.get("size", 9), "origin": "t"}
        data = {"train": train, "test": {"hash": test_hash, "records": 10, "origin": "test.txt"}}
        outcome = {"status": "done", "device": "cuda", "figures": {"lm": lm}}
        outcome["scores"] = {"precision": f1, "recall": f1, "f1": f1, "sentences": 10}
        outcome["scores"]["per_type"] = {name: {"f1": f1, "support": 3} for name in types}
        results.write(cell, data, outcome | {"seconds": {"training": 1.0, "tagging": 2.0}})

    return write


@pytest.fixture
def report(cli, tmp_path):
    def run(*flags):
        done = cli("report", "out", *flags)
        assert done.code == 0, done.err
        with (tmp_path / "out" / "report.csv").open(newline="") as file:
            return done.out, list(csv.DictReader(file))

    return run
