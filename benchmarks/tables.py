"""Write the tables of docs/results.md from the committed records.

A table goes between `<!-- FORM ARGUMENT... -->` and `<!-- end -->`, where FORM is one of FORMS.
"""

import re
import sys
from collections.abc import Callable
from functools import partial

from grid_tables import changes, compact, grid_table, timed, whole
from peer_tables import flair_accuracy, tagging_speed, training_speed
from record import ROOT

PAGE = ROOT / "docs" / "results.md"
MARKED = re.compile(r"(<!-- ([^>]+) -->\n).*?(<!-- end -->)", re.DOTALL)
FORMS: dict[str, Callable[..., str]] = {
    "compact": partial(grid_table, compact),
    "changes": partial(grid_table, changes),
    "timed": partial(grid_table, timed),
    "whole": partial(grid_table, whole),
    "flair": flair_accuracy,
    "tagging": tagging_speed,
    "training": training_speed,
}


def filled(match: re.Match[str]) -> str:
    opening, marker, closing = match.groups()
    form, *arguments = marker.split()
    return f"{opening}\n{FORMS[form](*arguments)}\n\n{closing}"


if __name__ == "__main__":
    page = PAGE.read_text("utf-8")
    current = MARKED.sub(filled, page)
    if sys.argv[1:] != ["--check"]:
        PAGE.write_text(current, "utf-8")
    elif current != page:
        sys.exit(f"{PAGE.name} differs from the records: run python benchmarks/tables.py")
