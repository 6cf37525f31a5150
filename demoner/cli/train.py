"""Train a tagger, score it and save it."""

import argparse
from pathlib import Path

from demoner.cli import flags
from demoner.display.tables import print_scores, print_trials
from demoner.runtime.reporting import is_first_process
from demoner.settings import Settings, resolve
from demoner.store.location import RUNS, check_destination, fresh_destination
from demoner.training.data import load_data, settled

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
    data = load_data(settings := settled(settings))

    from demoner.runtime.workers import Workers
    from demoner.training import run as training
    from demoner.training.checkpoints import newest_unfinished

    if not settings.output:
        stopped = newest_unfinished(RUNS) if settings.resume else None
        output = Workers(settings.device).on_first(lambda: stopped or output)
    reports = training.run(settings, data, output).reports
    if not is_first_process():
        return
    if "search" in reports:
        print_trials(reports["search"])
    if "folds" in reports:
        print_scores(f"{settings.folds}-fold cross-validation", reports["folds"])
    for role, scores in reports["metrics"].items():
        if scores:
            print_scores(role.capitalize(), scores)
    print(f"Saved the model in {output}")
