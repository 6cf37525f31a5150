"""Citing the papers' figures under a table."""

from demoner.experiments.published import CITATIONS, differences, published
from demoner.experiments.summary import MethodRuns


class Footnotes:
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
