"""Train a tagger, score it and save it."""

import argparse
from pathlib import Path
from typing import Any

from demoner.cli import flags
from demoner.display.tables import print_scores, print_trials
from demoner.runtime.reporting import is_first_process
from demoner.settings import Settings, resolve
from demoner.store.location import RUNS, check_destination, fresh_destination
from demoner.training.data import load_data
from demoner.training.settling import settled

# The settings that --help shows first.
_MAIN = (
    "train dev test unlabeled weak terms output overwrite folds encoder strategy template device"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [--train FILE] [--test FILE] [--output DIR] [SETTING ...]"
    parser.add_argument("--config", metavar="YAML", help="a file of settings; flags win over it")
    flags.add_grouped(parser, Settings, _MAIN.split())


def run(options: argparse.Namespace) -> None:
    settings = resolve(options.config, **flags.given(options, Settings.model_fields))
    output = Path(settings.output or fresh_destination())
    check_destination(output, overwrite=settings.overwrite)
    settings = settled(settings)
    data = load_data(settings)

    # These import torch, which takes seconds, so mistakes in the data are reported first.
    from demoner.runtime.workers import Workers
    from demoner.training import run as training
    from demoner.training.checkpoints import newest_unfinished

    if not settings.output:
        stopped = newest_unfinished(RUNS) if settings.resume else None
        # Each process has made up its own name, and all take the first one's.
        output = Workers(settings.device).on_first(lambda: stopped or output)
    reports = training.run(settings, data, output).reports
    if is_first_process():
        _print_reports(reports)
        print(f"Saved the model in {output}")


def _print_reports(reports: dict[str, Any]) -> None:
    if "search" in reports:
        print_trials(reports["search"])
    if "folds" in reports:
        print_scores(f"{reports['folds']['folds']}-fold cross-validation", reports["folds"])
    for role, scores in reports["metrics"].items():
        if scores:
            print_scores(role.capitalize(), scores)
