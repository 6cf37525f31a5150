"""Write the grids' tables into docs/results.md, from the committed records.

A table goes between `<!-- FORM GRID FOLDER KEY=VALUE... -->` and `<!-- end -->`: compact or whole,
a grid's file, its folder under benchmarks/results/, and what `--set` changed.
"""

import re
from pathlib import Path
from statistics import fmean

from demoner.cli.report import assignment
from demoner.display.report_formats import markdown_table
from demoner.display.report_tables import Table, report_tables
from demoner.experiments.cells import digest
from demoner.experiments.grid import read_grid
from demoner.experiments.records import Results
from demoner.experiments.summary import Group, Row, summarise

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs" / "results.md"
MARKED = re.compile(r"(<!-- (compact|whole) (\S+) (\S+)([^>]*) -->\n).*?(<!-- end -->)", re.DOTALL)
TIMES = ("Seconds", "Seconds a sentence")


def groups_of(grid_file: str, folder: str, changes: list[str]) -> list[Group]:
    grid = read_grid(ROOT / grid_file, dict(map(assignment, changes)))
    stored = Results(ROOT / "benchmarks" / "results" / folder).records()
    by_settings = {digest(record["chosen"]): record for record in stored}
    records = [
        by_settings[digest(cell.chosen)] for cell in grid.cells
    ]  # A missing cell is an error.
    assert all(record["status"] == "done" for record in records)
    return summarise(records, grid.baseline)


def figure(row: Row) -> str:
    text = f"{100 * fmean(row.f1.values()):.1f}"
    if row.deviation is not None:
        text += f" ± {100 * row.deviation:.1f}"
    if (difference := row.difference) and difference.interval:
        low, high = (f"{100 * bound:+.1f}" for bound in difference.interval)
        text += f" ({100 * difference.mean:+.1f}; {low} to {high})"
    return text


def compact(groups: list[Group]) -> str:
    """Methods down, corpora and sizes across."""
    columns = [{row.label: figure(row) for row in group.rows} for group in groups]
    rows = [[label, *(column[label] for column in columns)] for label in columns[0]]
    titles = [group.title.removesuffix(" sentences") for group in groups]
    return markdown_table(Table("", ["Method", *titles], rows))


def whole(groups: list[Group]) -> str:
    """The report's own tables, without the times: the cells shared their machine."""
    blocks = []
    for table in report_tables(groups, []):
        kept = [index for index, name in enumerate(table.header) if name not in TIMES]
        header, *rows = ([line[i] for i in kept] for line in (table.header, *table.rows))
        blocks += [f"**{table.title}**", markdown_table(Table("", header, rows)), *table.notes]
    return "\n\n".join(blocks)


def filled(match: re.Match[str]) -> str:
    opening, form, grid_file, folder, changes, closing = match.groups()
    groups = groups_of(grid_file, folder, changes.split())
    return f"{opening}\n{whole(groups) if form == 'whole' else compact(groups)}\n\n{closing}"


if __name__ == "__main__":
    PAGE.write_text(MARKED.sub(filled, PAGE.read_text("utf-8")), "utf-8")
