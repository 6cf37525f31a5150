"""Measure a support set's label diversity and coverage, before and after partitioning."""

import argparse

from demoner.cli.options import add_files, add_reading, add_settings, count, given
from demoner.corpus.documents import split_documents
from demoner.corpus.readers import read_labelled
from demoner.corpus.scoring_sets import read_test
from demoner.corpus.sentence import labels_of
from demoner.corpus.writers import json_line
from demoner.demonstrations.label_metrics import label_metrics
from demoner.demonstrations.strategies import fixed_demonstrations
from demoner.display.tables import percent, print_table
from demoner.icl.settings import IclSettings
from demoner.settings import validate

_TITLES = {"lspi": "LSPI", "lc": "LC", "lc_per_sentence": "LC per sentence", "lm": "LM"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_files(parser, "train", "data to draw from", required=True)
    add_files(parser, "test", "data whose coverage is measured")
    parser.add_argument("--limit", type=count, default=0, metavar="N", help="use a seeded sample")
    parser.add_argument("--json", action="store_true", help="print the metrics as JSON fractions")
    names = ("shots", "proportion", "partitions", "keep_empty_copies", "beta", "seed")
    add_settings(parser, names, IclSettings)
    add_reading(parser)


def run(options: argparse.Namespace) -> None:
    settings = validate(IclSettings, given(options, IclSettings.model_fields))
    pool = split_documents(read_labelled(options.train, settings, role="train"))
    test = []
    if options.test is not None:
        records = read_test(
            options.test, settings, labels_of(pool), False, options.limit, settings.seed
        )
        test = split_documents(records)
    demos = [fixed_demonstrations(name, pool, settings) or () for name in ("kshot", "lsp")]
    before, after = (label_metrics(shown, test, settings.beta) for shown in demos)
    if options.json:
        print(json_line({**after, "before": before}))
        return
    rows: list[list[object]] = [["demonstrations", *map(len, demos)]]
    for name, title in _TITLES.items():
        if values := [v for v in (before[name], after[name]) if v is not None]:
            rows.append([title, *map(percent, values)])
    print_table("Label subset partition", ["", "Before", "After"], rows)
