"""The grids' results as Markdown tables."""

from collections.abc import Callable
from statistics import fmean

from record import RESULTS, ROOT

from demoner.cli.report import assignment
from demoner.display.report_formats import markdown_table
from demoner.display.report_tables import Table, report_tables
from demoner.experiments.cells import digest, spell
from demoner.experiments.grid import Grid, read_grid
from demoner.experiments.records import Results
from demoner.experiments.summary import Group, Row, summarise

TIMES = ("Seconds", "Seconds a sentence")


def groups_of(grid: Grid, folder: str) -> list[Group]:
    """The grid's cells that have run, in its order."""
    stored = Results(RESULTS / folder).records()
    assert all(record["status"] == "done" for record in stored), f"{folder} has a failed cell"
    by_name = {digest(record["chosen"]): record for record in stored}
    names = [digest(cell.chosen) for cell in grid.cells]
    return summarise([by_name[name] for name in names if name in by_name], grid.baseline)


def mean_f1(row: Row) -> float:
    """In percent."""
    return 100 * fmean(row.f1.values())


def figure(row: Row | None, planned: int) -> str:
    if row is None:
        return "not run"
    text = f"{mean_f1(row):.1f}"
    if row.deviation is not None:
        text += f" ± {100 * row.deviation:.1f}"
    if difference := row.difference:
        bounds = " to ".join(f"{100 * bound:+.1f}" for bound in difference.interval or ())
        text += f" ({100 * difference.mean:+.1f}{bounds and '; '}{bounds})"
    return text if len(row.records) == planned else f"{text}, {len(row.records)} of {planned} runs"


def compact(grid: Grid, groups: list[Group]) -> str:
    """Methods down, corpora and sizes across."""
    planned = len({(cell.place.sample, cell.settings.seed) for cell in grid.cells})
    columns = [{row.label: row for row in group.rows} for group in groups]
    labels = dict.fromkeys(label for column in columns for label in column)
    rows = [[label, *(figure(own.get(label), planned) for own in columns)] for label in labels]
    titles = [group.title.removesuffix(" sentences") for group in groups]
    return markdown_table(Table("", ["Method", *titles], rows))


def changes(_: Grid, groups: list[Group]) -> str:
    """The first row's F1 on each corpus, and how far each other row is from it."""
    first, *others = zip(*(group.rows for group in groups), strict=True)
    start = [mean_f1(row) for row in first]
    rows = [["Nothing: the defaults", *(f"{f1:.1f}" for f1 in [*start, fmean(start)])]]
    for own in others:
        moved = [mean_f1(row) - f1 for row, f1 in zip(own, start, strict=True)]
        label = ", ".join(
            f"{key}={spell(value)}"
            for key, value in own[0].chosen.items()
            if value != first[0].settings[key]
        )
        rows.append([label, *(f"{points:+.1f}" for points in [*moved, fmean(moved)])])
    return markdown_table(Table("", ["Changed", *(group.corpus for group in groups), "Mean"], rows))


def timed(_: Grid, groups: list[Group]) -> str:
    """One corpus, with what each method's training cost."""
    (group,) = groups
    rows = []
    for row in group.rows:
        scores = row.mean("figures", "dev_f1"), row.mean("scores", "f1")
        shown = ["" if score is None else f"{100 * score:.2f}" for score in scores]
        rows.append([row.label, *shown, f"{row.mean('seconds', 'training'):,.0f}"])
    return markdown_table(Table("", ["Method", "Dev F1", "Test F1", "Seconds"], rows))


def whole(_: Grid, groups: list[Group]) -> str:
    """The report's own tables, without the times: the cells shared their machine."""
    blocks = []
    for table in report_tables(groups, []):
        kept = [index for index, name in enumerate(table.header) if name not in TIMES]
        header, *rows = ([line[i] for i in kept] for line in (table.header, *table.rows))
        blocks += [f"**{table.title}**", markdown_table(Table("", header, rows)), *table.notes]
    return "\n\n".join(blocks)


def grid_table(
    form: Callable[[Grid, list[Group]], str], grid_file: str, folder: str, *settings: str
) -> str:
    """`folder` is under benchmarks/results/, and `settings` are what `--set` changed."""
    grid = read_grid(ROOT / grid_file, dict(map(assignment, settings)))
    return form(grid, groups_of(grid, folder))
