"""The grids' results as Markdown tables."""

from collections.abc import Callable
from functools import cache
from statistics import fmean

from record import RESULTS, ROOT, read_record

from demoner.cli.flags import assignment
from demoner.experiments.cells import spell
from demoner.experiments.grid import Grid, read_grid
from demoner.experiments.records import Record, Results
from demoner.experiments.reports.formats import markdown_table
from demoner.experiments.reports.tables import Table, report_tables
from demoner.experiments.summary import Comparison, MethodRuns, summarise

TIMES = ("Seconds", "Seconds a sentence")


@cache
def stored_records(folder: str) -> list[Record]:
    stored = Results(RESULTS / folder).records()
    assert all(record["status"] == "done" for record in stored), f"{folder} has a failed cell"
    return stored


def records_of(grid: Grid, folder: str) -> tuple[list[Record], list[str]]:
    """The records of the grid's cells that have run, and the old defaults that some ran with."""
    stored = stored_records(folder)
    found = []
    changed = {}
    for cell in grid.cells:
        current = [item for item in stored if cell.deciding.items() <= item["settings"].items()]
        # These were asked for in the same words, whatever the defaults then were.
        alike = [
            item
            for item in stored
            if item["chosen"].items() <= cell.stored.items()
            and cell.chosen.items() <= item["settings"].items()
        ]
        matching = current or alike
        if not matching:
            continue
        record = matching[-1]
        found.append(record)
        then = record["settings"]
        changed |= {key: then[key] for key, now in cell.deciding.items() if then[key] != now}
    return found, [f"{key}={spell(value)}" for key, value in changed.items()]


def mean_f1(row: MethodRuns) -> float:
    """In percent."""
    return 100 * fmean(row.f1.values())


def figure(row: MethodRuns | None, planned: int) -> str:
    if row is None:
        return "not run"
    text = f"{mean_f1(row):.1f}"
    if row.deviation is not None:
        text += f" ± {100 * row.deviation:.1f}"
    if difference := row.difference:
        gain = f"{100 * difference.mean:+.1f}"
        if difference.interval:
            low, high = difference.interval
            gain += f"; {100 * low:+.1f} to {100 * high:+.1f}"
        text += f" ({gain})"
    if len(row.records) != planned:
        text += f", {len(row.records)} of {planned} runs"
    return text


def compact(grid: Grid, groups: list[Comparison]) -> str:
    """Methods down, corpora and sizes across."""
    planned = len({(cell.data.sample, cell.settings.seed) for cell in grid.cells})
    columns = [{row.label: row for row in group.rows} for group in groups]
    labels = dict.fromkeys(label for column in columns for label in column)
    rows = [[label, *(figure(own.get(label), planned) for own in columns)] for label in labels]
    titles = [group.title.removesuffix(" sentences") for group in groups]
    return markdown_table(Table("", ["Method", *titles], rows))


def changes(_: Grid, groups: list[Comparison]) -> str:
    """The first row's F1 on each corpus, and how far each other row is from it."""
    first, *others = zip(*(group.rows for group in groups), strict=True)
    start = [mean_f1(row) for row in first]
    rows = [["Nothing", *(f"{f1:.1f}" for f1 in [*start, fmean(start)])]]
    for own in others:
        moved = [mean_f1(row) - f1 for row, f1 in zip(own, start, strict=True)]
        label = ", ".join(
            f"{key}={spell(value)}"
            for key, value in own[0].chosen.items()
            if value != first[0].settings[key]
        )
        rows.append([label, *(f"{points:+.1f}" for points in [*moved, fmean(moved)])])
    return markdown_table(Table("", ["Changed", *(group.corpus for group in groups), "Mean"], rows))


def timed(_: Grid, groups: list[Comparison]) -> str:
    """One corpus, with what each method's training cost."""
    (group,) = groups
    rows = []
    for row in group.rows:
        scores = row.mean("figures", "dev_f1"), row.mean("scores", "f1")
        shown = ["" if score is None else f"{100 * score:.2f}" for score in scores]
        rows.append([row.label, *shown, f"{row.mean('seconds', 'training'):,.0f}"])
    return markdown_table(Table("", ["Method", "Dev F1", "Test F1", "Seconds"], rows))


def whole(_: Grid, groups: list[Comparison]) -> str:
    """The report's own tables, without the times: the cells shared their machine."""
    blocks = []
    for table in report_tables(groups, []):
        if "by type" in table.title:
            continue
        kept = [index for index, name in enumerate(table.header) if name not in TIMES]
        header, *rows = ([line[i] for i in kept] for line in (table.header, *table.rows))
        blocks += [f"**{table.title}**", markdown_table(Table("", header, rows)), *table.notes]
    return "\n\n".join(blocks)


def grid_table(
    form: Callable[[Grid, list[Comparison]], str], grid_file: str, folder: str, *settings: str
) -> str:
    """`folder` is under benchmarks/results/, and `settings` are what `--set` changed."""
    grid = read_grid(ROOT / grid_file, dict(map(assignment, settings)))
    records, changed = records_of(grid, folder)
    table = form(grid, summarise(records, grid.baseline))
    if changed:
        return f"**Stale:** measured when the defaults had {', '.join(changed)}.\n\n{table}"
    return table


def names_alone() -> str:
    """The records `names_*`, beside the cells of the grid `headline` that take no training."""
    records, _ = records_of(read_grid(ROOT / "benchmarks/grids/headline.yaml", {}), "grids")
    demonstrated = {
        record["settings"]["corpus"]: record["scores"]["f1"]
        for record in records
        if record["settings"]["epochs"] == 0 and record["settings"]["sample"] == 42
    }
    rows = []
    for path in sorted(RESULTS.glob("names_*.json")):
        corpus = path.stem.removeprefix("names_")
        f1 = read_record(path.stem)["f1"]
        scores = f1["names"], demonstrated.get(corpus), f1.get("shuffled")
        rows.append([corpus, *("" if score is None else f"{100 * score:.1f}" for score in scores)])
    return markdown_table(Table("", ["Corpus", "Names", "Demonstrations", "Shuffled"], rows))
