"""Teach a small, fast tagger from a trained one, on raw text."""

import argparse

from demoner.cli import flags
from demoner.cli.flags import tagger_flags
from demoner.display.tables import percent, print_table
from demoner.errors import DemonerError
from demoner.runtime.reporting import is_first_process
from demoner.settings import validate
from demoner.settings.distilling import DistillSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_grouped(parser, DistillSettings, ["model", "unlabeled", "output", "encoder", "dev"])
    tagger_flags.add_own_functions(parser)


def run(options: argparse.Namespace) -> None:
    settings = validate(DistillSettings, flags.given(options, DistillSettings.model_fields))
    if settings.output is None:
        raise DemonerError("name the student's folder with --output")

    from demoner.training.distilling import distil

    _, standings = distil(settings, options.strategy, options.template)
    if not is_first_process():
        return
    header = ["Tagger", "Words a second", "Agreement"]
    if settings.dev:
        header.append("Dev F1")
    rows = []
    for name, standing in standings.items():
        row = [name, f"{standing.words_a_second:,.0f}", percent(standing.agreement)]
        if standing.dev_f1 is not None:
            row.append(percent(standing.dev_f1))
        rows.append(row)
    print_table("On raw text that was held out", header, rows)
    print(f"Saved the student in {settings.output}")
