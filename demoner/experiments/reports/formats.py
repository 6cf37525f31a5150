"""An experiment's report for the terminal, and as Markdown, LaTeX, CSV and HTML files."""

import itertools
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from demoner.display.html import templates, write_page
from demoner.display.tables import print_table
from demoner.errors import DemonerError
from demoner.experiments.published import differences, published
from demoner.experiments.records import Results
from demoner.experiments.reports.latex import latex_table
from demoner.experiments.reports.plots import plots
from demoner.experiments.reports.tables import HOW_TO_READ, Table, report_tables
from demoner.experiments.summary import Comparison, MethodRuns, summarise
from demoner.io.writers import as_csv
from demoner.runtime.escaping import markdown_text, printable
from demoner.runtime.storage import atomic_file


def report(results: Results, output: Path, baseline: Mapping[str, Any] | None = None) -> None:
    """Print the tables, and write `report.*` in `output`."""
    description, records = results.description(), results.records()
    if not records:
        raise DemonerError(f"{results.folder} has no finished cell yet")
    try:
        title = description["title"]
        groups = summarise(records, baseline or description["baseline"])
        tables = report_tables(groups, [item for item in records if item["status"] != "done"])
        files = _latex_files(report_tables(groups, [], for_paper=True))
    except (KeyError, TypeError) as error:
        raise DemonerError(f"{results.folder}: a record is damaged ({error!r})") from None
    files |= {"report.md": markdown(title, tables), "report.csv": _csv(groups)}
    drawn = plots(groups)
    contents = {name: text.encode("utf-8", "replace") for name, text in files.items()}
    for name, plot in zip(_file_names([plot.title for plot in drawn]), drawn, strict=True):
        contents |= {f"report_plots/{name}.pdf": plot.pdf, f"report_plots/{name}.png": plot.png}
    for name, content in contents.items():
        with atomic_file(output / name) as draft:
            draft.write_bytes(content)
    page = templates().get_template("report.html")
    body = page.render(tables=tables, plots=drawn, how_to_read=HOW_TO_READ)
    write_page(output / "report.html", title, body)
    for table in tables:
        print_table(table.title, table.header, table.rows, table.text_columns)
        print("".join(f"{printable(note)}\n" for note in table.notes))
    print(f"Wrote report.html, report.md, report.csv and report.tex in {output}")
    print("Each LaTeX table is in report_tables/, and each plot in report_plots/")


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


def _file_names(titles: Sequence[str]) -> list[str]:
    """Different for each title, and safe in a path and in a LaTeX label."""
    names: list[str] = []
    for title in titles:
        stem = "-".join(re.findall("[a-z0-9]+", title.lower()))[:80] or "table"
        numbered = (f"{stem}_{number}" for number in itertools.count(2))
        names.append(next(name for name in itertools.chain([stem], numbered) if name not in names))
    return names


def _latex_files(tables: Sequence[Table]) -> dict[str, str]:
    """A file for each table, and one with all of them."""
    opening = f"% Needs \\usepackage{{booktabs}}.\n% {HOW_TO_READ}\n\n"
    names = _file_names([table.title for table in tables])
    texts = {n: latex_table(table, f"tab:{n}") for n, table in zip(names, tables, strict=True)}
    # LaTeX can hold back only a few dozen floats.
    whole = "\\clearpage\n".join(
        "\n".join([*texts.values()][start : start + 8]) for start in range(0, len(texts), 8)
    )
    files = {f"report_tables/{name}.tex": opening + text for name, text in texts.items()}
    return files | {"report.tex": opening + whole}


def _csv(groups: Sequence[Comparison]) -> str:
    corrected = {row: p for group in groups for row, p in group.corrected_p().items()}
    rows = [_figures(group, row, corrected.get(row)) for group in groups for row in group.rows]
    return as_csv([rows[0], *(row.values() for row in rows)]) if rows else ""


def _figures(group: Comparison, row: MethodRuns, corrected_p: float | None) -> dict[str, Any]:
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
        "p": difference and difference.p,
        "p_holm": corrected_p,
        **{
            name: row.mean("figures", name)
            for name in ("seen_f1", "unseen_f1", "cut_off", "unparsed")
        },
    }
