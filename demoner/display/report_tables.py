"""An experiment's summary as tables of text, ready for any output format."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from demoner.display.tables import percent
from demoner.evaluation.intervals import correlation
from demoner.experiments.cells import spell
from demoner.experiments.published import CITATIONS, differences, published
from demoner.experiments.records import Record
from demoner.experiments.summary import Comparison, MethodRuns
from demoner.runtime.reporting import plural

HOW_TO_READ = (
    "Scores are percentages, and ± is the standard deviation over runs. A difference is the mean "
    "over runs paired with the baseline's by sample and seed. Its 95% interval is Student's, over "
    "samples where there are several and else over seeds, with no correction for the number of "
    "rows. Seconds are for training and tagging together."
)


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


def report_tables(groups: Sequence[Comparison], failed: Sequence[Record]) -> list[Table]:
    tables = [_overview(groups)] if len(groups) > 1 else []
    for group in groups:
        tables += [_scores(group), _prompts(group)]
    tables += [_correlations(groups), _failures(failed)]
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


def _f1(row: MethodRuns) -> str:
    spread = "" if row.deviation is None else f" ± {percent(row.deviation)}"
    return _shown(row.mean("scores", "f1")) + spread


def _overview(groups: Sequence[Comparison]) -> Table:
    labels = dict.fromkeys(row.label for group in groups for row in group.rows)
    columns = [{row.label: _f1(row) for row in group.rows} for group in groups]
    rows = [[label, *(column.get(label, "") for column in columns)] for label in labels]
    return Table("F1", ["Method", *(group.title for group in groups)], rows)


def _scores(group: Comparison) -> Table:
    footnotes, rows = _Footnotes(), []
    baselines = list(dict.fromkeys(row.baseline for row in group.rows if row.baseline))
    for row in group.rows:
        difference = row.difference
        is_partial = difference and difference.pairs != len(row.records)
        rows.append(
            {
                "Method": row.label,
                "Runs": str(len(row.records)),
                "Precision": _shown(row.mean("scores", "precision")),
                "Recall": _shown(row.mean("scores", "recall")),
                "F1": _f1(row),
                "Difference": _signed(difference.mean) if difference else "",
                "95% interval": " to ".join(map(_signed, difference and difference.interval or ())),
                "Pairs": str(difference.pairs) if difference and is_partial else "",
                "Baseline": row.baseline.label if row.baseline and len(baselines) > 1 else "",
                "Dev F1": _shown(row.mean("figures", "dev_f1")),
                "Seconds": f"{row.seconds:.1f}",
                "Published F1": footnotes.cite(row, "f1"),
            }
        )
    first = group.first
    about = f"Scored on {plural(first['scores']['sentences'], 'sentence')}"
    about += f" of {first['data']['test']['origin']}"
    about += ", under the demonstration paper's filter" * first["settings"]["paper_filter"] + "."
    if group.shared:
        about += f" Settings: {', '.join(group.shared)}."
    if len(baselines) == 1:
        about += f" Baseline: {baselines[0].label}."
    devices = dict.fromkeys(record["device"] for row in group.rows for record in row.records)
    about += f" Run on {' and '.join(devices)}."
    return _table(group.title, rows, [about, *footnotes.lines()])


def _prompts(group: Comparison) -> Table:
    footnotes = _Footnotes()
    rows = [
        {
            "Method": row.label,
            "Unparsed": _shown(row.mean("figures", "unparsed"), "{:.1f}".format),
            "Characters": _shown(row.mean("figures", "prompt_characters"), "{:,.0f}".format),
            "Tokens": _shown(row.mean("figures", "prompt_tokens"), "{:,.0f}".format),
            "Seconds a sentence": _shown(
                row.mean("figures", "seconds_per_sentence"), "{:.3f}".format
            ),
            **{name.upper(): _shown(row.mean("figures", name)) for name in ("lspi", "lc", "lm")},
            "Published LM": footnotes.cite(row, "lm"),
            "Published length": footnotes.cite(row, "prompt_length"),
            "Published seconds": footnotes.cite(row, "seconds_per_sentence"),
        }
        for row in group.rows
        if "llm" in row.settings
    ]
    return _table(f"{group.title}: prompts", rows, footnotes.lines())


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
