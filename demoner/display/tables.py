"""Tables for the terminal. Cells are text, never markup."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from demoner.evaluation.scores import Entities, score
from demoner.runtime.escaping import printable
from demoner.runtime.reporting import plural


def print_table(
    title: str, header: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int = 1
) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, name in enumerate(header):
        justify = "left" if index < text_columns else "right"
        table.add_column(Text(printable(name)), justify=justify, overflow="fold")  # type: ignore[arg-type]
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    console = Console()
    if not console.is_terminal:
        console.width = 10_000  # A file has no edge to wrap at.
    console.print(Text(printable(title), style="bold"), table, "")


def percent(fraction: float) -> str:
    return f"{100 * fraction:.2f}"


def score_rows(scores: Mapping[str, Any]) -> tuple[list[str], list[list[str]]]:
    """The header, a row for each type, and the overall row."""
    support = sum(item["support"] for item in scores["per_type"].values())
    header = ["Type", "Precision", "Recall", "F1", "Support"]
    rows = []
    for name, item in [*scores["per_type"].items(), ("overall", {**scores, "support": support})]:
        rows.append([name, *(percent(item[key]) for key in ("precision", "recall", "f1"))])
        rows[-1].append(str(item["support"]))
        if "f1_interval" in item:
            rows[-1].append(" to ".join(map(percent, item["f1_interval"])))
    return header + ["F1, 95% interval"] * ("f1_interval" in scores), rows


def print_scores(title: str, scores: Mapping[str, Any]) -> None:
    print_table(f"{title} ({plural(scores['sentences'], 'sentence')})", *score_rows(scores))


def print_trials(trials: Sequence[Mapping[str, Any]]) -> None:
    labels = list(trials[0]["mentions"])
    rows = [
        [
            *(text or "(none)" for text in trial["mentions"].values()),
            percent(trial["f1"]),
            "chosen" * trial["chosen"],
        ]
        for trial in trials
    ]
    title = f"Search ({plural(trials[0]['sentences'], 'sentence')})"
    print_table(title, [*labels, "F1", ""], rows, len(labels))


def print_thresholds(gold: Entities, predicted: Entities) -> None:
    rows = []
    for threshold in (0.5, 0.7, 0.8, 0.9, 0.95):
        kept = [[e for e in row if (e.score or 0) >= threshold] for row in predicted]
        scores, count = score(gold, kept), sum(map(len, kept))
        figures = [percent(scores["precision"]) * bool(count), percent(scores["recall"])]
        rows.append([threshold, *figures, f"{count:,}"])
    print_table("By threshold", ["Score from", "Precision", "Recall", "Entities"], rows)
