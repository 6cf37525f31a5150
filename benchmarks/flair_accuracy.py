"""Flair's F1 after its standard fine-tuning, on demoner's test sample and with its scorer."""

import argparse
import json
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from record import record

from demoner import Sentence, Span
from demoner.evaluation.scored_sets import read_test
from demoner.evaluation.scores import gold_entities, score
from demoner.io.labelled import read_labelled
from demoner.io.writers import as_record
from demoner.runtime.escaping import json_line
from demoner.settings import ReadSettings
from demoner.text.sentence import labels_of

PEERS = Path(__file__).parent / "peers"


def run_flair(
    python: str,
    train: Sequence[Sentence],
    test: Sequence[Sentence],
    threads: int,
    output: str | None = None,
) -> dict[str, Any]:
    """Train and tag in the peers' environment. Gives the test sentences' spans, and versions."""
    job = {
        "train": [
            {"words": item.words, "spans": [(s.start, s.end, s.label) for s in item.spans]}
            for item in train
        ],
        "test": [item.words for item in test],
        "encoder": "bert-base-cased",
        "seed": 42,
        "threads": threads,
        "output": output,
    }
    command = [python, PEERS / "flair_training.py"]
    done = subprocess.run(
        command, input=json.dumps(job), stdout=subprocess.PIPE, text=True, check=True
    )
    return json.loads(done.stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="the record's name")
    parser.add_argument("--peers", required=True, help="the Python of the peers' environment")
    parser.add_argument("--train", required=True)
    parser.add_argument("--test", required=True)
    parser.add_argument("--test-limit", type=int, default=1000)
    parser.add_argument("--paper-filter", action="store_true")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--output", help="keep Flair's model in this folder")
    parser.add_argument("--predictions", type=Path, help="write them here, for a grid to compare")
    options = parser.parse_args()
    train = read_labelled(options.train)
    test = read_test(
        options.test, ReadSettings(), labels_of(train), options.paper_filter, options.test_limit
    )
    result = run_flair(options.peers, train, test, options.threads, options.output)
    predicted = [
        [sentence.entity(Span(*span)) for span in spans]
        for sentence, spans in zip(test, result["spans"], strict=True)
    ]
    if options.predictions:
        lines = [f"{json_line(one)}\n" for one in map(as_record, test, predicted)]
        options.predictions.write_text("".join(lines), "utf-8")
    scores = score(gold_entities(test), predicted)
    figures = {"versions": result["versions"], "test": scores}
    record(options.name, shlex.join(["python", *sys.argv]), figures)


if __name__ == "__main__":
    main()
