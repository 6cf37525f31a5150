"""Tables for the terminal. Cells are text, never markup."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Console, JustifyMethod
from rich.table import Table
from rich.text import Text

from demoner.evaluation.scores import Entities, score
from demoner.runtime.escaping import printable
from demoner.runtime.reporting import plural

_MEASURES = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
_THRESHOLDS = (0.5, 0.7, 0.8, 0.9, 0.95)


def print_table(
    title: str, header: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int = 1
) -> None:
    """The first `text_columns` columns are aligned left, and the figures after them right."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, name in enumerate(header):
        justify: JustifyMethod = "left" if index < text_columns else "right"
        table.add_column(Text(printable(name)), justify=justify, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    console = Console()
    if not console.is_terminal:
        console.width = 10_000  # A file has no edge to wrap at.
    console.print(Text(printable(title), style="bold"), table, "")


def percent(fraction: float) -> str:
    return f"{100 * fraction:.2f}"


def signed_percent(fraction: float) -> str:
    return f"{100 * fraction:+.2f}"


def score_rows(scores: Mapping[str, Any]) -> tuple[list[str], list[list[str]]]:
    """The header, a row for each type, and the overall row."""
    header = ["Type", *_MEASURES.values(), "Support"]
    if "f1_interval" in scores:
        header.append("F1, 95% interval")
    support = sum(figures["support"] for figures in scores["per_type"].values())
    overall = {**scores, "support": support}
    rows = []
    for name, figures in [*scores["per_type"].items(), ("overall", overall)]:
        row = [name, *(percent(figures[measure]) for measure in _MEASURES), str(figures["support"])]
        if "f1_interval" in figures:
            row.append(" to ".join(map(percent, figures["f1_interval"])))
        rows.append(row)
    return header, rows


def print_scores(title: str, scores: Mapping[str, Any]) -> None:
    header, rows = score_rows(scores)
    print_table(f"{title} ({plural(scores['sentences'], 'record')})", header, rows)


def print_comparison(compared: Sequence[Mapping[str, Any]]) -> None:
    """A column for each of the taggers that `evaluation.comparing.compare` scored."""
    first, *others = compared
    rows = []
    for label in sorted({label for scores in compared for label in scores["per_type"]}):
        of_type = [scores["per_type"].get(label, {"f1": 0}) for scores in compared]
        rows.append([f"F1 of {label}", *(percent(figures["f1"]) for figures in of_type)])
    for measure, name in _MEASURES.items():
        rows.append([name, *(percent(scores[measure]) for scores in compared)])
    differences = [signed_percent(scores["f1_difference"]) for scores in others]
    intervals = [
        " to ".join(map(signed_percent, scores["f1_difference_interval"])) for scores in others
    ]
    rows.append(["F1 minus the first's", "", *differences])
    rows.append(["95% interval", "", *intervals])
    header = ["", *(scores["model"] for scores in compared)]
    print_table(f"Test ({plural(first['sentences'], 'record')})", header, rows)


def print_trials(trials: Sequence[Mapping[str, Any]]) -> None:
    labels = list(trials[0]["mentions"])
    rows = []
    for trial in trials:
        mentions = [text or "(none)" for text in trial["mentions"].values()]
        rows.append([*mentions, percent(trial["f1"]), "chosen" if trial["chosen"] else ""])
    title = f"Search ({plural(trials[0]['sentences'], 'record')})"
    print_table(title, [*labels, "F1", ""], rows, len(labels))


def print_thresholds(gold: Entities, predicted: Entities) -> None:
    rows = []
    for threshold in _THRESHOLDS:
        kept = [[entity for entity in row if (entity.score or 0) >= threshold] for row in predicted]
        scores = score(gold, kept)
        count = sum(map(len, kept))
        precision = percent(scores["precision"]) if count else ""
        rows.append([threshold, precision, percent(scores["recall"]), f"{count:,}"])
    print_table("By threshold", ["Score from", "Precision", "Recall", "Entities"], rows)
