"""LSPI, LC and LM as in Table 5 of the LSP paper: means over its seeds, 200 sentences each."""

import argparse
import shlex
import sys
from pathlib import Path
from statistics import fmean

from record import record

from demoner import Sentence
from demoner.demonstrations.label_metrics import label_metrics
from demoner.demonstrations.strategies import STRATEGIES
from demoner.io.labelled import read_labelled
from demoner.settings import DemoSettings, ReadSettings
from demoner.text.sampling import fixed_sample

SEEDS = (22, 32, 42)
METHODS = {"vanilla": ("kshot", 1), "lsp": ("lsp", 1), "lsp+2": ("lsp", 2)}


def measured(
    pool: list[Sentence], test: list[Sentence], shots: int, method: str
) -> dict[str, float]:
    strategy, partitions = METHODS[method]
    runs = []
    for seed in SEEDS:
        settings = DemoSettings(shots=shots, partitions=partitions, seed=seed)
        demos = STRATEGIES[strategy].choose(pool, settings)
        runs.append(label_metrics(demos, fixed_sample(test, 200, seed)))
    return {name: round(100 * fmean(run[name] or 0 for run in runs), 2) for name in runs[0]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    # This is the only labelled file of CMeEE-V2, so it is halved.
    cmeee = read_labelled(data / "cmeee_v2/dev.json", ReadSettings(flat=True))
    corpora = {
        "ontonotes": [read_labelled(data / f"ontonotes/{part}.txt") for part in ("dev", "test")],
        "mit_movie": [read_labelled(data / f"mit_movie/{part}.txt") for part in ("train", "test")],
        "cmeee_v2": [cmeee[::2], cmeee[1::2]],
    }
    figures = {
        f"{name}, {shots}-shot, {method}": measured(pool, test, shots, method)
        for name, (pool, test) in corpora.items()
        for shots in (1, 5)
        for method in METHODS
    }
    record("label_metrics", shlex.join(["python", *sys.argv]), figures)


if __name__ == "__main__":
    main()
