"""Make a base tagger, which finds whatever types it is told of, from labelled corpora."""

import argparse
from pathlib import Path

from demoner.cli import flags
from demoner.pretraining.settings import PretrainSettings
from demoner.runtime.reporting import is_first_process
from demoner.settings import validate

_LISTS_OF_FILES = ("train", "exclude")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for name in _LISTS_OF_FILES:
        text = PretrainSettings.model_fields[name].description
        parser.add_argument(
            f"--{name}", nargs="+", action="extend", type=Path, metavar="FILE", help=text
        )
    for title, names in flags.grouped(PretrainSettings).items():
        others = [name for name in names if name not in _LISTS_OF_FILES]
        flags.add_settings(parser.add_argument_group(title), others, PretrainSettings)


def run(options: argparse.Namespace) -> None:
    settings = validate(PretrainSettings, flags.given(options, PretrainSettings.model_fields))

    from demoner.pretraining.run import pretrain

    pretrain(settings)
    if is_first_process():
        print(f"Saved the base in {settings.output}")
