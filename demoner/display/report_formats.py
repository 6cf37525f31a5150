"""An experiment's report for the terminal, and as Markdown, LaTeX, CSV and HTML files."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from demoner.corpus.writers import as_csv
from demoner.display.html import templates, write_page
from demoner.display.plots import plots
from demoner.display.report_tables import HOW_TO_READ, Table, report_tables
from demoner.display.tables import print_table
from demoner.errors import DemonerError
from demoner.experiments.published import differences, published
from demoner.experiments.records import Results
from demoner.experiments.summary import Comparison, MethodRuns, summarise
from demoner.runtime.escaping import markdown_text, printable
from demoner.runtime.storage import atomic_file

_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "±": r"$\pm$",
}


def report(results: Results, output: Path, baseline: Mapping[str, Any] | None = None) -> None:
    """Print the tables, and write `report.*` in `output`."""
    description, records = results.description(), results.records()
    if not records:
        raise DemonerError(f"{results.folder} has no finished cell yet")
    try:
        title = description["title"]
        groups = summarise(records, baseline or description["baseline"])
        tables = report_tables(groups, [item for item in records if item["status"] != "done"])
    except (KeyError, TypeError) as error:
        raise DemonerError(f"{results.folder}: a record is damaged ({error!r})") from None
    texts = {"md": markdown(title, tables), "tex": _latex(tables), "csv": _csv(groups)}
    for suffix, text in texts.items():
        with atomic_file(output / f"report.{suffix}") as draft:
            draft.write_text(text, "utf-8", "replace", newline="")
    page = templates().get_template("report.html")
    body = page.render(tables=tables, plots=plots(groups), how_to_read=HOW_TO_READ)
    write_page(output / "report.html", title, body)
    for table in tables:
        print_table(table.title, table.header, table.rows, table.text_columns)
        print("".join(f"{printable(note)}\n" for note in table.notes))
    print(f"Wrote report.html, report.md, report.csv and report.tex in {output}")


def markdown_table(table: Table) -> str:
    rule = ["---" if index < table.text_columns else "--:" for index in range(len(table.header))]
    lines = [table.header, rule, *table.rows]
    return "\n".join(f"| {' | '.join(map(markdown_text, line))} |" for line in lines)


def markdown(title: str, tables: Sequence[Table]) -> str:
    blocks = [f"# {markdown_text(title)}", HOW_TO_READ]
    for table in tables:
        blocks += [f"## {markdown_text(table.title)}", markdown_table(table)]
        blocks += map(markdown_text, table.notes)
    return "\n\n".join(blocks) + "\n"


def _latex_text(text: str) -> str:
    return printable(text).translate(str.maketrans(_LATEX))


def _latex(tables: Sequence[Table]) -> str:
    lines = [r"% Needs \usepackage{booktabs}.", f"% {HOW_TO_READ}"]
    for table in tables:
        header, *rows = (
            " & ".join(map(_latex_text, row)) + r" \\" for row in (table.header, *table.rows)
        )
        columns = "l" * table.text_columns + "r" * (len(table.header) - table.text_columns)
        caption = _latex_text(" ".join([f"{table.title}.", *table.notes]))
        lines += ["", r"\begin{table*}", r"\centering\small", rf"\begin{{tabular}}{{{columns}}}"]
        lines += [r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"]
        lines += [rf"\caption{{{caption}}}", r"\end{table*}"]
    return "\n".join(lines) + "\n"


def _csv(groups: Sequence[Comparison]) -> str:
    rows = [_figures(group, row) for group in groups for row in group.rows]
    return as_csv([rows[0], *(row.values() for row in rows)]) if rows else ""


def _figures(group: Comparison, row: MethodRuns) -> dict[str, Any]:
    """Unrounded fractions, as in every `--json`."""
    difference, figure = row.difference, next(iter(published(row, "f1")), None)
    low, high = difference and difference.interval or (None, None)
    return {
        "corpus": group.corpus,
        "size": row.settings["size"],
        "test_set": group.test_hash[:12],
        "test_sentences": group.first["scores"]["sentences"],
        "method": row.label,
        "settings": ", ".join(group.shared),
        "runs": len(row.records),
        **{name: row.mean("scores", name) for name in ("precision", "recall", "f1")},
        "f1_deviation": row.deviation,
        "baseline": row.baseline and row.baseline.label,
        "pairs": difference and difference.pairs,
        "difference": difference and difference.mean,
        "difference_low": low,
        "difference_high": high,
        **{f"{name}_seconds": row.mean("seconds", name) for name in ("training", "tagging")},
        **{name: row.mean("figures", name) for name in ("lspi", "lc", "lm", "prompt_tokens")},
        "published_f1": figure and round(float(figure.value) / 100, 4),
        "published_in": figure and f"{figure.paper}, Table {figure.table}",
        "protocol_differences": figure and "; ".join(differences(row, figure)),
    }
