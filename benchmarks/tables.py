"""Write the manual's tables, from the committed records and from the code's own tables.

A table goes between `<!-- FORM ARGUMENT... -->` and `<!-- end -->`, where FORM is one of FORMS.
"""

import re
import sys
from collections.abc import Callable
from functools import partial

import record_tables
import reference_tables
from grid_tables import changes, compact, grid_table, timed, whole
from peer_tables import flair_accuracy, tagging_speed, training_speed
from record import ROOT

MARKED = re.compile(r"(<!-- ([^>]+) -->\n).*?(<!-- end -->)", re.DOTALL)
FORMS: dict[str, Callable[..., str]] = {
    "compact": partial(grid_table, compact),
    "changes": partial(grid_table, changes),
    "timed": partial(grid_table, timed),
    "whole": partial(grid_table, whole),
    "flair": flair_accuracy,
    "tagging": tagging_speed,
    "training": training_speed,
    "languages": record_tables.languages,
    "choosing": record_tables.choosing,
    "weak": record_tables.weak,
    "calibration": record_tables.calibration,
    "students": record_tables.students,
    "scaling": record_tables.scaling,
    "second-opinions": record_tables.second_opinions,
    "serving": record_tables.serving,
    "strategies": reference_tables.strategies,
    "formats": reference_tables.formats,
    "shapes": reference_tables.shapes,
    "templates": reference_tables.templates,
    "settings": reference_tables.settings,
    "prompt-settings": reference_tables.prompt_settings,
}


def filled(match: re.Match[str]) -> str:
    opening, marker, closing = match.groups()
    form, *arguments = marker.split()
    return f"{opening}\n{FORMS[form](*arguments)}\n\n{closing}"


if __name__ == "__main__":
    for path in sorted(ROOT.glob("docs/*.md")):
        page = path.read_text("utf-8")
        current = MARKED.sub(filled, page)
        if sys.argv[1:] != ["--check"]:
            path.write_text(current, "utf-8")
        elif current != page:
            sys.exit(f"{path.name} is out of date: run python benchmarks/tables.py")
