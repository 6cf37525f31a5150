"""An experiment's report for the terminal, and as Markdown, LaTeX, CSV and HTML files."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from demoner.display.html import render, write_page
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

_FLOATS_A_PAGE = 8  # LaTeX can hold back only a few dozen floats.


def report(results: Results, output: Path, baseline: Mapping[str, Any] | None = None) -> None:
    """Print the tables, and write `report.*` in `output`."""
    description = results.description()
    records = results.records()
    if not records:
        raise DemonerError(f"{results.folder} has no finished cell yet")
    try:
        title = description["title"]
        groups = summarise(records, baseline or description["baseline"])
        failed = [record for record in records if record["status"] != "done"]
        tables = report_tables(groups, failed)
        texts = _latex_files(report_tables(groups, [], for_paper=True))
    except (KeyError, TypeError) as error:
        raise DemonerError(f"{results.folder}: a record is damaged ({error!r})") from None
    texts |= {"report.md": markdown(title, tables), "report.csv": _csv(groups)}
    drawn = plots(groups)

    for name, text in texts.items():
        _write(output / name, text.encode("utf-8", "replace"))
    for name, plot in zip(_file_names([plot.title for plot in drawn]), drawn, strict=True):
        _write(output / "report_plots" / f"{name}.pdf", plot.pdf)
        _write(output / "report_plots" / f"{name}.png", plot.png)
    body = render(
        "report.html", package=__package__, tables=tables, plots=drawn, how_to_read=HOW_TO_READ
    )
    write_page(output / "report.html", title, body)

    for table in tables:
        print_table(table.title, table.header, table.rows, table.text_columns)
        for note in table.notes:
            print(printable(note))
        print()
    print(f"Wrote report.html, report.md, report.csv and report.tex in {output}")
    print("Each LaTeX table is in report_tables/, and each plot in report_plots/")


def _write(path: Path, content: bytes) -> None:
    with atomic_file(path) as draft:
        draft.write_bytes(content)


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
        name, number = stem, 1
        while name in names:
            number += 1
            name = f"{stem}_{number}"
        names.append(name)
    return names


def _latex_files(tables: Sequence[Table]) -> dict[str, str]:
    """A file for each table, and one with all of them."""
    opening = f"% Needs \\usepackage{{booktabs}}.\n% {HOW_TO_READ}\n\n"
    files = {}
    floats = []
    for name, table in zip(_file_names([table.title for table in tables]), tables, strict=True):
        floats.append(latex_table(table, f"tab:{name}"))
        files[f"report_tables/{name}.tex"] = opening + floats[-1]
    pages = [
        "\n".join(floats[start : start + _FLOATS_A_PAGE])
        for start in range(0, len(floats), _FLOATS_A_PAGE)
    ]
    return files | {"report.tex": opening + "\\clearpage\n".join(pages)}


def _csv(groups: Sequence[Comparison]) -> str:
    rows = []
    for group in groups:
        corrected = group.corrected_p()
        rows += [_figures(group, row, corrected.get(row)) for row in group.rows]
    if not rows:
        return ""
    return as_csv([rows[0].keys(), *(row.values() for row in rows)])


def _figures(group: Comparison, row: MethodRuns, corrected_p: float | None) -> dict[str, Any]:
    """Unrounded fractions, as in every `--json`. The columns' order is part of the format."""
    difference = row.difference
    low, high = difference.interval if difference and difference.interval else (None, None)
    figure = next(iter(published(row, "f1")), None)
    later_figures = ("seen_f1", "unseen_f1", "cut_off", "unparsed")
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
        "baseline": row.baseline.label if row.baseline else None,
        "pairs": difference.pairs if difference else None,
        "difference": difference.mean if difference else None,
        "difference_low": low,
        "difference_high": high,
        **{f"{name}_seconds": row.mean("seconds", name) for name in ("training", "tagging")},
        **{name: row.mean("figures", name) for name in ("lspi", "lc", "lm", "prompt_tokens")},
        "published_f1": round(float(figure.value) / 100, 4) if figure else None,
        "published_in": f"{figure.paper}, Table {figure.table}" if figure else None,
        "protocol_differences": "; ".join(differences(row, figure)) if figure else None,
        "p": difference.p if difference else None,
        "p_holm": corrected_p,
        **{name: row.mean("figures", name) for name in later_figures},
    }
