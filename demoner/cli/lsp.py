"""Measure a support set's label diversity and coverage, before and after partitioning."""

import argparse

from demoner.cli import flags
from demoner.demonstrations.label_metrics import label_metrics
from demoner.demonstrations.strategies.support_sets import KShot, LabelSubsetPartition
from demoner.display.tables import percent, print_table
from demoner.evaluation.scored_sets import read_test
from demoner.icl.settings import IclSettings
from demoner.io.labelled import read_labelled
from demoner.runtime.escaping import json_line
from demoner.settings import validate
from demoner.text.documents import split_documents
from demoner.text.sentence import labels_of

_TITLES = {"lspi": "LSPI", "lc": "LC", "lc_per_sentence": "LC per sentence", "lm": "LM"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_files(parser, "train", "data to draw from", required=True)
    flags.add_scoring(parser, paper_filter=False)
    names = ("shots", "proportion", "partitions", "keep_empty_copies", "beta", "seed")
    flags.add_settings(parser, names, IclSettings)
    flags.add_reading(parser)


def run(options: argparse.Namespace) -> None:
    settings = validate(IclSettings, flags.given(options, IclSettings.model_fields))
    pool = split_documents(read_labelled(options.train, settings, role="train"))
    test = []
    if options.test is not None:
        records = read_test(
            options.test,
            settings,
            labels_of(pool),
            paper_filter=False,
            limit=options.limit,
            seed=settings.seed,
        )
        test = split_documents(records)
    support = KShot().choose(pool, settings)
    partitioned = LabelSubsetPartition().choose(pool, settings)
    before = label_metrics(support, test, settings.beta)
    after = label_metrics(partitioned, test, settings.beta)
    if options.json:
        print(json_line({**after, "before": before}))
        return
    rows: list[list[object]] = [["demonstrations", len(support), len(partitioned)]]
    for name, title in _TITLES.items():
        known = [value for value in (before[name], after[name]) if value is not None]
        if known:
            rows.append([title, *map(percent, known)])
    print_table("Label subset partition", ["", "Before", "After"], rows)
