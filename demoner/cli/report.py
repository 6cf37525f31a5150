"""Summarise an experiment's results, in the terminal and as HTML, Markdown, CSV and LaTeX."""

import argparse
from pathlib import Path

from demoner.cli import flags
from demoner.experiments.grid import checked_baseline
from demoner.experiments.records import Results


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", type=Path, metavar="DIR", help="an experiment's output folder")
    flags.add_assignments(parser, "baseline", "compare with the rows that have this setting")
    parser.add_argument("--output", type=Path, metavar="DIR", help="(default: that folder)")


def run(options: argparse.Namespace) -> None:
    from demoner.experiments.reports.formats import report

    baseline = checked_baseline(options.baseline)
    report(Results(options.results), options.output or options.results, baseline)
