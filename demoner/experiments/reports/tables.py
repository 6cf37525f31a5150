"""An experiment's summary as tables of text, ready for any output format."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from demoner.display.tables import percent
from demoner.evaluation.intervals import correlation
from demoner.experiments.cells import spell
from demoner.experiments.published import CITATIONS, differences, published
from demoner.experiments.records import Record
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


class _Footnotes:
    """Published figures, each marked with a note of its source and of what we did otherwise."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._papers: dict[str, None] = {}

    def cite(self, row: MethodRuns, measure: str) -> str:
        shown = []
        for figure in published(row, measure):
            note = f"The {figure.paper.replace('lsp', 'LSP')} paper's Table {figure.table}."
            if found := differences(row, figure):
                note += f" Ours differs: {'; '.join(found)}."
            number = self._numbers.setdefault(note, len(self._numbers) + 1)
            self._papers[figure.paper] = None
            spread = f" ± {figure.deviation}" if figure.deviation else ""
            shown.append(f"{figure.value}{spread} [{number}]")
        return "; ".join(shown)

    def lines(self) -> list[str]:
        notes = [f"[{number}] {note}" for note, number in self._numbers.items()]
        return notes + [f"Source: {CITATIONS[paper]}." for paper in self._papers]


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


def _table(title: str, rows: list[dict[str, str]], notes: list[str], text: int = 1) -> Table:
    """The first `text` columns hold text. A column with nothing in it is left out."""
    header = [name for name in (rows[0] if rows else ()) if any(row[name] for row in rows)]
    cells = [[row[name] for name in header] for row in rows]
    return Table(title, header, cells, notes, text)


def _shown(value: float | None, form: Callable[[float], str] = percent) -> str:
    return "" if value is None else form(value)


def _signed(fraction: float) -> str:
    return f"{100 * fraction:+.2f}"


def _f1_cells(group: Comparison) -> dict[MethodRuns, str]:
    (best, near), cells = group.leaders(), {}
    for row in group.rows:
        spread = "" if row.deviation is None else f" ± {percent(row.deviation)}"
        kind = Best if row in best else Near if row in near else str
        cells[row] = kind(_shown(row.mean("scores", "f1")) + spread)
    return cells


def _column(values: Sequence[float | None]) -> list[str]:
    known = [value for value in values if value is not None]
    best = max(known) if len(set(known)) > 1 else -1
    return [(Best if value == best else str)(_shown(value)) for value in values]


def _overview(groups: Sequence[Comparison], name: Namer) -> Table:
    names = {row.label: name(row) for group in groups for row in group.rows}
    columns = [{row.label: f1 for row, f1 in _f1_cells(group).items()} for group in groups]
    rows = [[names[label], *(column.get(label, "") for column in columns)] for label in names]
    return Table("F1", ["Method", *(group.title for group in groups)], rows)


def _scores(group: Comparison, name: Namer, for_paper: bool) -> Table:
    footnotes, rows, f1, corrected = _Footnotes(), [], _f1_cells(group), group.corrected_p()
    baselines = list(dict.fromkeys(row.baseline for row in group.rows if row.baseline))
    for row in group.rows:
        difference = row.difference
        is_partial = difference and difference.pairs != len(row.records)
        rows.append(
            {
                "Method": name(row),
                "Runs": str(len(row.records)),
                "Precision": _shown(row.mean("scores", "precision")),
                "Recall": _shown(row.mean("scores", "recall")),
                "F1": f1[row],
                "Difference": _signed(difference.mean) if difference else "",
                "95% interval": " to ".join(map(_signed, difference and difference.interval or ())),
                "p": _shown(corrected.get(row), lambda p: "<0.001" if p < 0.001 else f"{p:.3f}"),
                "Pairs": str(difference.pairs) if difference and is_partial else "",
                "Baseline": name(row.baseline) if row.baseline and len(baselines) > 1 else "",
                "Dev F1": _shown(row.mean("figures", "dev_f1")),
                "Seconds": _shown(row.seconds or None, "{:.1f}".format),
                "Published F1": footnotes.cite(row, "f1"),
            }
        )
    left_out, runs = [*_NOT_FOR_PAPERS] * for_paper, {row["Runs"] for row in rows}
    about = _protocol(group)
    if for_paper and len(runs) == 1:
        left_out.append("Runs")
        about += f" Each row is {plural(int(*runs), 'run')}."
    if len(baselines) == 1:
        about += f" Baseline: {name(baselines[0])}."
    if len(corrected) > 1:
        about += f" p is corrected for {len(corrected)} comparisons (Holm); the intervals are not."
    devices = dict.fromkeys(r["device"] for row in group.rows for r in row.records if r["device"])
    if devices and not for_paper:
        about += f" Run on {' and '.join(devices)}."
    rows = [row | dict.fromkeys(left_out, "") for row in rows]
    return _table(group.title, rows, [about, *footnotes.lines()])


def _protocol(group: Comparison) -> str:
    first = group.first
    about = f"Scored on {plural(first['scores']['sentences'], 'sentence')}"
    about += f" of {first['data']['test']['origin']}"
    about += ", under the demonstration paper's filter" * first["settings"]["paper_filter"] + "."
    return about + f" Settings: {', '.join(group.shared)}." * bool(group.shared)


def _by_type(group: Comparison, name: Namer) -> Table:
    """A type that was predicted but is not in the test data has no column."""
    known = group.first["scores"].get("per_type", {})
    counts = {label: scores["support"] for label, scores in known.items() if scores["support"]}
    columns = [_column([row.type_f1(label) for row in group.rows]) for label in counts]
    rows = [[name(row), *cells] for row, *cells in zip(group.rows, *columns, strict=True)]
    about = f"Test entities: {', '.join(f'{label} {n:,}' for label, n in counts.items())}."
    title = f"{group.title}: F1 by type"
    return Table(title, ["Method", *counts], rows * (len(counts) > 1), [about])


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
    footnotes = _Footnotes()
    rows = [
        {
            "Method": name(row),
            "Cut off": _shown(row.mean("figures", "cut_off"), "{:.1f}".format),
            "Unparsed": _shown(row.mean("figures", "unparsed"), "{:.1f}".format),
            "Characters": _shown(row.mean("figures", "prompt_characters"), "{:,.0f}".format),
            "Tokens": _shown(row.mean("figures", "prompt_tokens"), "{:,.0f}".format),
            "Seconds a sentence": _shown(
                row.mean("figures", "seconds_per_sentence"), "{:.3f}".format
            ),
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
    footnotes, rows = _Footnotes(), []
    for group in groups:
        by_model: dict[str, list[MethodRuns]] = {}
        for row in group.rows:
            if row.mean("figures", "lm") is not None:
                by_model.setdefault(_model(row), []).append(row)
        for model, own in by_model.items():
            runs = [record for row in own for record in row.records]
            lm, f1 = [r["figures"]["lm"] for r in runs], [r["scores"]["f1"] for r in runs]
            if found := correlation(lm, f1):
                figures = {"Runs": str(len(runs)), "r": f"{found[0]:+.3f}", "p": f"{found[1]:.3f}"}
                figures["Published r"] = footnotes.cite(own[0], "correlation")
                rows.append({"Data": group.title, "Model": model, **figures})
    notes = ["Pearson's r over single runs. p takes them for independent, so it is optimistic."]
    return _table("Correlation of LM with F1", rows, notes + footnotes.lines(), 2)


def _model(row: MethodRuns) -> str:
    settings = row.settings
    if "llm" in settings:
        return settings["llm"]
    return f"{spell(settings['source'] or settings['encoder'])}, {settings['recipe']} recipe"


def _failures(failed: Sequence[Record]) -> Table:
    rows = [{"Cell": spell(item["chosen"]).strip("{}"), "Error": item["error"]} for item in failed]
    return _table("Failed cells", rows, ["They are in no mean."], 2)
