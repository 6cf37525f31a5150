"""Train a tagger, score it and save it."""

import argparse
from pathlib import Path

from demoner.cli.options import add_reading, add_settings, given
from demoner.display.tables import print_scores, print_trials
from demoner.reporting import is_first_process
from demoner.settings import ReadSettings, Settings, resolve
from demoner.tagger.location import RUNS, check_destination, fresh_destination
from demoner.training.data import load_data


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", metavar="YAML", help="a file of settings; flags win over it")
    add_settings(parser, [n for n in Settings.model_fields if n not in ReadSettings.model_fields])
    add_reading(parser)


def run(options: argparse.Namespace) -> None:
    settings = resolve(options.config, **given(options, Settings.model_fields))
    output = Path(settings.output or fresh_destination())
    check_destination(output, overwrite=settings.overwrite)
    data = load_data(settings)

    from demoner.training import run as training
    from demoner.training.checkpoints import newest_unfinished
    from demoner.workers import Workers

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
