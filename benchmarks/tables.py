"""Write the manual's tables and figures, from the committed records and the code's own tables.

A table goes between `<!-- FORM ARGUMENT... -->` and `<!-- end -->`, where FORM is one of FORMS.
figures.py says how a figure in running text is marked. With --check, nothing is written.
"""

import re
import sys
from collections.abc import Callable
from functools import partial

import record_tables
import reference_tables
from figures import with_current_figures
from grid_tables import changes, compact, grid_table, names_alone, timed, whole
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
    "calibration": record_tables.calibration,
    "base-calibration": record_tables.base_calibration,
    "names": names_alone,
    "students": record_tables.students,
    "scaling": record_tables.scaling,
    "retyping": record_tables.retyping,
    "terms": record_tables.terms,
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


def main(only_check: bool) -> None:
    out_of_date = []
    for path in sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/**/*.md")]):
        page = path.read_text("utf-8")
        current = with_current_figures(MARKED.sub(filled, page))
        if current == page:
            continue
        if only_check:
            out_of_date.append(str(path.relative_to(ROOT)))
        else:
            path.write_text(current, "utf-8")
    if out_of_date:
        sys.exit(f"out of date: {', '.join(out_of_date)}; run python benchmarks/tables.py")


if __name__ == "__main__":
    main(only_check=sys.argv[1:] == ["--check"])
