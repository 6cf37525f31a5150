"""Self-contained pages. Templates escape every value, so user text is never markup."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import jinja2

from demoner.display.tables import score_rows
from demoner.evaluation.mistakes import KINDS, Mistake, confusion, mistakes
from demoner.evaluation.scores import Entities, Scores
from demoner.runtime.storage import atomic_file
from demoner.text.sentence import Entity, Sentence

_CONTEXT = 160  # Characters on each side of a mistake, in a record too long to show whole.
_GOLDEN_ANGLE = 137.5

# Plain text, and entities.
Pieces = list[str | Entity]


@dataclass(frozen=True)
class _ShownMistake:
    origin: str
    gold: Pieces
    predicted: Pieces


@cache
def templates() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("demoner.display"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )


def _pieces(text: str, entities: Iterable[Entity], start: int, end: int) -> Pieces:
    pieces: Pieces = ["…"] if start > 0 else []
    for entity in entities:
        pieces += [text[start : entity.start], entity]
        start = entity.end
    return [*pieces, text[start:end], "…" if end < len(text) else ""]


def _hues(labels: Iterable[str]) -> dict[str, int]:
    names = sorted(set(labels))
    return {name: round(200 + _GOLDEN_ANGLE * index) % 360 for index, name in enumerate(names)}


def entities_html(records: Sequence[Sentence], predicted: Entities) -> str:
    labels = [entity.label for entities in predicted for entity in entities]
    texts = [
        _pieces(record.text, entities, 0, len(record.text))
        for record, entities in zip(records, predicted, strict=True)
    ]
    counts = {label: labels.count(label) for label in sorted(set(labels))}
    template = templates().get_template("entities.html")
    return template.render(texts=texts, counts=counts, hues=_hues(labels))


def _shown(record: Sentence, mistake: Mistake) -> _ShownMistake:
    entities = mistake.gold + mistake.predicted
    start = max(0, min(entity.start for entity in entities) - _CONTEXT)
    end = max(entity.end for entity in entities) + _CONTEXT
    sides = (_pieces(record.text, side, start, end) for side in (mistake.gold, mistake.predicted))
    return _ShownMistake(record.origin, *sides)


def evaluation_html(records: Sequence[Sentence], predicted: Entities, scores: Scores) -> str:
    gold = [record.entities for record in records]
    by_kind: dict[str, list[_ShownMistake]] = {kind: [] for kind in KINDS}
    for record, true, found in zip(records, gold, predicted, strict=True):
        for mistake in mistakes(true, found):
            by_kind[mistake.kind].append(_shown(record, mistake))
    header, rows = score_rows(scores)
    table = {"scores": scores, "header": header, "rows": rows, "hues": _hues(scores["per_type"])}
    confused = {"labels": [*scores["per_type"], None], "confusion": confusion(gold, predicted)}
    return templates().get_template("evaluation.html").render(table | confused, by_kind=by_kind)


def write_page(path: Path, title: str, body: str) -> None:
    page = templates().get_template("page.html").render(title=title, body=body)
    with atomic_file(path) as draft:
        draft.write_text(page, "utf-8", "replace")
