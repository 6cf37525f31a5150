"""Run a grid of trainings and prompts, and report on it."""

import argparse
from pathlib import Path

from demoner.cli import flags
from demoner.errors import DemonerError
from demoner.experiments.corpora import Corpora, without_impossible
from demoner.experiments.grid import Grid, read_grid
from demoner.experiments.records import Results
from demoner.runtime.escaping import printable
from demoner.runtime.reporting import is_first_process, notice, plural


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("grid", type=Path, metavar="YAML", help="settings; each list is an axis")
    parser.add_argument(
        "--data", type=Path, metavar="DIR", help="the corpora's folder (default: .)"
    )
    parser.add_argument("--output", type=Path, metavar="DIR", help="the folder of results")
    flags.add_switch(parser, "dry-run", "list the cells and estimate their cost, but run none")
    flags.add_assignments(parser, "set", "replace one of the grid's settings, such as seed=[1,2]")
    flags.add_switch(parser, "keep-models", "keep each tagger's folder")
    flags.add_settings(parser, ["device"])


def run(options: argparse.Namespace) -> int:
    grid = read_grid(options.grid, options.set | flags.given(options, ["device"]))
    if options.output is None and not options.dry_run:
        raise DemonerError("name the folder of results with --output")
    if options.data and not options.data.is_dir():
        raise DemonerError(f"{options.data}: no such folder")
    corpora = Corpora(options.data or Path())
    has_data = True
    try:
        grid = without_impossible(grid, corpora)
    except DemonerError:
        if options.data or not options.dry_run:
            raise
        has_data = False  # The cells can be listed before the corpora are at hand.
    for cell, reason in grid.left_out:
        notice(f"left out {cell.describe()}: {reason}")
    if options.dry_run:
        if is_first_process():
            _print_cells(grid)
            if has_data:
                _estimate(grid, corpora, options)
        return 0
    if not grid.cells:
        raise DemonerError(f"{options.grid}: every cell is impossible")
    return _run_and_report(grid, corpora, options)


def _run_and_report(grid: Grid, corpora: Corpora, options: argparse.Namespace) -> int:
    results = Results(options.output)
    results.check_usable()

    from demoner.experiments.reports.formats import report
    from demoner.experiments.running import Experiment

    failed = Experiment(corpora, results, options.keep_models).run(grid)
    if is_first_process():
        report(results, results.folder)
    if failed:
        notice(f"{plural(len(failed), 'cell')} failed, and will be tried again by the same command")
    return 1 if failed else 0


def _print_cells(grid: Grid) -> None:
    for cell in grid.cells:
        print(printable(cell.describe()))
    left_out = f", {len(grid.left_out):,} left out" if grid.left_out else ""
    print(plural(len(grid.cells), "cell") + left_out)


def _estimate(grid: Grid, corpora: Corpora, options: argparse.Namespace) -> None:
    from demoner.experiments.estimate import estimate
    from demoner.experiments.running import Experiment

    cells = grid.cells
    if options.output:
        experiment = Experiment(corpora, Results(options.output), options.keep_models)
        cells = [cell for cell in cells if not experiment.is_done(cell)]
    try:
        notice(estimate(cells, corpora, keep_models=options.keep_models))
    except DemonerError as error:
        notice(f"no estimate: {error}")
