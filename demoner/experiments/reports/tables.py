"""An experiment's summary as tables of text, ready for any output format."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from demoner.display.tables import percent, signed_percent
from demoner.evaluation.intervals import correlation
from demoner.experiments.cells import spell
from demoner.experiments.records import Record
from demoner.experiments.reports.footnotes import Footnotes
from demoner.experiments.reports.method_names import plain_name
from demoner.experiments.summary import Comparison, MethodRuns
from demoner.runtime.reporting import plural

HOW_TO_READ = (
    "Scores are percentages, and ± is the standard deviation over runs. A difference is the mean "
    "over runs paired with the baseline's by sample and seed. Its 95% interval is Student's, over "
    "samples where there are several and else over seeds, and holds for one row at a time. "
    "p is the paired t-test's. Seconds are for training and tagging together."
)
_NOT_FOR_PAPERS = ("Precision", "Recall", "Dev F1", "Seconds")
# Each column's heading, its key among a record's figures, and its format.
_PROMPT_FIGURES = (
    ("Cut off", "cut_off", "{:.1f}"),
    ("Unparsed", "unparsed", "{:.1f}"),
    ("Characters", "prompt_characters", "{:,.0f}"),
    ("Tokens", "prompt_tokens", "{:,.0f}"),
    ("Seconds a sentence", "seconds_per_sentence", "{:.3f}"),
)

Namer = Callable[[MethodRuns], str]


class Best(str):
    """A cell that holds its column's best figure."""


class Near(str):
    """A cell whose figure cannot be told from the best."""


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)
    text_columns: int = 1


def report_tables(
    groups: Sequence[Comparison], failed: Sequence[Record], *, for_paper: bool = False
) -> list[Table]:
    """Tables for a paper have fewer columns, and name methods in plain words."""
    name: Namer = plain_name if for_paper else lambda row: row.label
    tables = [_overview(groups, name)] if len(groups) > 1 else []
    for group in groups:
        tables += [_scores(group, name, for_paper), _by_type(group, name)]
        tables += [_by_novelty(group, name), _prompts(group, name)]
    tables += [_correlations(groups), _failures([] if for_paper else failed)]
    return [table for table in tables if table.rows]


def _table(
    title: str, rows: list[dict[str, str]], notes: list[str], text_columns: int = 1
) -> Table:
    """A column with nothing in it is left out."""
    names = rows[0] if rows else ()
    header = [name for name in names if any(row[name] for row in rows)]
    cells = [[row[name] for name in header] for row in rows]
    return Table(title, header, cells, notes, text_columns)


def _shown(value: float | None, form: Callable[[float], str] = percent) -> str:
    return "" if value is None else form(value)


def _p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def _f1_cells(group: Comparison) -> dict[MethodRuns, str]:
    best, near = group.leaders()
    cells = {}
    for row in group.rows:
        cell = _shown(row.mean("scores", "f1"))
        if row.deviation is not None:
            cell += f" ± {percent(row.deviation)}"
        if row in best:
            cell = Best(cell)
        elif row in near:
            cell = Near(cell)
        cells[row] = cell
    return cells


def _column(values: Sequence[float | None]) -> list[str]:
    """The best figure is marked, unless all are equal."""
    known = {value for value in values if value is not None}
    best = {max(known)} if len(known) > 1 else set()
    return [Best(_shown(value)) if value in best else _shown(value) for value in values]


def _overview(groups: Sequence[Comparison], name: Namer) -> Table:
    names = {row.label: name(row) for group in groups for row in group.rows}
    columns = [{row.label: f1 for row, f1 in _f1_cells(group).items()} for group in groups]
    rows = [[names[label], *(column.get(label, "") for column in columns)] for label in names]
    return Table("F1", ["Method", *(group.title for group in groups)], rows)


def _scores(group: Comparison, name: Namer, for_paper: bool) -> Table:
    footnotes = Footnotes()
    f1 = _f1_cells(group)
    corrected = group.corrected_p()
    baselines = list(dict.fromkeys(row.baseline for row in group.rows if row.baseline))
    rows = []
    for row in group.rows:
        difference = row.difference
        interval = difference.interval if difference and difference.interval else ()
        is_partly_paired = difference and difference.pairs != len(row.records)
        rows.append(
            {
                "Method": name(row),
                "Runs": str(len(row.records)),
                "Precision": _shown(row.mean("scores", "precision")),
                "Recall": _shown(row.mean("scores", "recall")),
                "F1": f1[row],
                "Difference": signed_percent(difference.mean) if difference else "",
                "95% interval": " to ".join(map(signed_percent, interval)),
                "p": _shown(corrected.get(row), _p_value),
                "Pairs": str(difference.pairs) if difference and is_partly_paired else "",
                "Baseline": name(row.baseline) if row.baseline and len(baselines) > 1 else "",
                "Dev F1": _shown(row.mean("figures", "dev_f1")),
                "Seconds": _shown(row.seconds or None, "{:.1f}".format),
                "Published F1": footnotes.cite(row, "f1"),
            }
        )

    about = _protocol(group)
    left_out = list(_NOT_FOR_PAPERS) if for_paper else []
    run_counts = {len(row.records) for row in group.rows}
    if for_paper and len(run_counts) == 1:
        left_out.append("Runs")
        about += f" Each row is {plural(run_counts.pop(), 'run')}."
    if len(baselines) == 1:
        about += f" Baseline: {name(baselines[0])}."
    if len(corrected) > 1:
        about += f" p is corrected for {len(corrected)} comparisons (Holm); the intervals are not."
    records = [record for row in group.rows for record in row.records]
    devices = dict.fromkeys(record["device"] for record in records if record["device"])
    if devices and not for_paper:
        about += f" Run on {' and '.join(devices)}."
    rows = [row | dict.fromkeys(left_out, "") for row in rows]
    return _table(group.title, rows, [about, *footnotes.lines()])


def _protocol(group: Comparison) -> str:
    first = group.first
    about = f"Scored on {plural(first['scores']['sentences'], 'record')}"
    about += f" of {first['data']['test']['origin']}"
    if first["settings"]["paper_filter"]:
        about += ", under the demonstration paper's filter"
    if first["settings"]["flat"]:
        about += ", with nested entities reduced to the outermost"
    about += "."
    if group.shared:
        about += f" Settings: {', '.join(group.shared)}."
    return about


def _by_type(group: Comparison, name: Namer) -> Table:
    """A type that was predicted but is not in the test data has no column."""
    known = group.first["scores"].get("per_type", {})
    counts = {label: scores["support"] for label, scores in known.items() if scores["support"]}
    rows = []
    if len(counts) > 1:
        columns = [_column([row.type_f1(label) for row in group.rows]) for label in counts]
        rows = [[name(row), *cells] for row, *cells in zip(group.rows, *columns, strict=True)]
    support = ", ".join(f"{label} {count:,}" for label, count in counts.items())
    title = f"{group.title}: F1 by type"
    return Table(title, ["Method", *counts], rows, [f"Test entities: {support}."])


def _by_novelty(group: Comparison, name: Namer) -> Table:
    known = [row for row in group.rows if row.mean("figures", "seen_entities") is not None]
    parts = ("seen", "unseen")
    columns = [_column([row.mean("figures", f"{part}_f1") for row in known]) for part in parts]
    rows = [[name(row), *cells] for row, *cells in zip(known, *columns, strict=True)]
    about = "A mention is seen if its text is a training entity's, in any letter case."
    if known:
        seen, unseen = (known[0].mean("figures", f"{part}_entities") for part in parts)
        about += f" A run has {seen:,.0f} seen and {unseen:,.0f} unseen test entities on average."
    title = f"{group.title}: F1 on seen and unseen mentions"
    return Table(title, ["Method", "Seen", "Unseen"], rows, [about])


def _prompts(group: Comparison, name: Namer) -> Table:
    footnotes = Footnotes()
    rows = [
        {
            "Method": name(row),
            **{
                heading: _shown(row.mean("figures", key), form.format)
                for heading, key, form in _PROMPT_FIGURES
            },
            **{key.upper(): _shown(row.mean("figures", key)) for key in ("lspi", "lc", "lm")},
            "Published LM": footnotes.cite(row, "lm"),
            "Published length": footnotes.cite(row, "prompt_length"),
            "Published seconds": footnotes.cite(row, "seconds_per_sentence"),
        }
        for row in group.rows
        if "llm" in row.settings
    ]
    about = "Cut off and unparsed are a run's answers that hit max_tokens or could not be read."
    return _table(f"{group.title}: prompts", rows, [about, *footnotes.lines()])


def _correlations(groups: Sequence[Comparison]) -> Table:
    footnotes = Footnotes()
    rows = []
    for group in groups:
        by_model: dict[str, list[MethodRuns]] = {}
        for row in group.rows:
            if row.mean("figures", "lm") is not None:
                by_model.setdefault(_model(row), []).append(row)
        for model, methods in by_model.items():
            runs = [record for row in methods for record in row.records]
            lm = [run["figures"]["lm"] for run in runs]
            f1 = [run["scores"]["f1"] for run in runs]
            if found := correlation(lm, f1):
                r, p = found
                figures = {"Runs": str(len(runs)), "r": f"{r:+.3f}", "p": f"{p:.3f}"}
                figures["Published r"] = footnotes.cite(methods[0], "correlation")
                rows.append({"Data": group.title, "Model": model, **figures})
    notes = ["Pearson's r over single runs. p takes them for independent, so it is optimistic."]
    return _table("Correlation of LM with F1", rows, notes + footnotes.lines(), text_columns=2)


def _model(row: MethodRuns) -> str:
    settings = row.settings
    if "llm" in settings:
        return settings["llm"]
    return f"{spell(settings['source'] or settings['encoder'])}, {settings['recipe']} recipe"


def _failures(failed: Sequence[Record]) -> Table:
    rows = [{"Cell": spell(item["chosen"]).strip("{}"), "Error": item["error"]} for item in failed]
    return _table("Failed cells", rows, ["They are in no mean."], text_columns=2)
