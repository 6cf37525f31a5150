"""Summarise an experiment's results, in the terminal and as HTML, Markdown, CSV and LaTeX."""

import argparse
from pathlib import Path
from typing import Any

import yaml

from demoner.experiments.grid import checked_baseline
from demoner.experiments.records import Results


def assignment(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    try:
        if equals:
            return key, yaml.safe_load(value)
    except yaml.YAMLError:
        pass
    raise argparse.ArgumentTypeError(f"expected KEY=VALUE, with a value as in YAML, not {text!r}")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", type=Path, metavar="DIR", help="an experiment's output folder")
    parser.add_argument(
        "--baseline",
        type=assignment,
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="compare with the rows that have this setting (default: the grid's); may be repeated",
    )
    parser.add_argument(
        "--output",
        type=Path,
        metavar="DIR",
        help="where the report goes (default: there too)",
    )


def run(options: argparse.Namespace) -> None:
    from demoner.display.report_formats import report

    baseline = checked_baseline(dict(options.baseline))
    report(Results(options.results), options.output or options.results, baseline)
