"""Self-contained pages. Templates escape every value, so user text is never markup."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from demoner.display.tables import score_rows
from demoner.evaluation.mistakes import KINDS, Mistake, confusion, mistakes
from demoner.evaluation.scores import Entities, gold_entities, score
from demoner.runtime.storage import atomic_file
from demoner.text.sentence import Entity, Sentence, outermost

_CONTEXT = 160  # Characters on each side of a mistake, in a record too long to show whole.
_GOLDEN_ANGLE = 137.5  # Steps of this many degrees keep any number of hues apart.

# A line to show: plain text, and the entities to highlight between it.
Pieces = list[str | Entity]


@dataclass(frozen=True)
class _ShownMistake:
    """A side has several lines where its entities overlap, and none where it has no entity."""

    origin: str
    gold: list[Pieces]
    predicted: list[Pieces]


@cache
def _templates(package: str) -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )


def render(template: str, *, package: str = "demoner.display", **values: Any) -> str:
    """Fill a template of `package`'s templates folder."""
    return _templates(package).get_template(template).render(**values)


def write_page(path: Path, title: str, body: str) -> None:
    page = render("page.html", title=title, body=body)
    with atomic_file(path) as draft:
        draft.write_text(page, "utf-8", "replace")


def entities_html(records: Sequence[Sentence], predicted: Entities) -> str:
    counts = Counter(entity.label for entities in predicted for entity in entities)
    texts = [
        _pieces(record.text, entities, 0, len(record.text))
        for record, entities in zip(records, predicted, strict=True)
    ]
    return render(
        "entities.html", texts=texts, counts=dict(sorted(counts.items())), hues=_hues(counts)
    )


def evaluation_html(records: Sequence[Sentence], predicted: Entities, tagger: str = "") -> str:
    """`tagger` heads the part, on a page that has several."""
    gold = gold_entities(records)
    scores = score(gold, predicted)
    by_kind: dict[str, list[_ShownMistake]] = {kind: [] for kind in KINDS}
    for record, true, found in zip(records, gold, predicted, strict=True):
        for mistake in mistakes(true, found):
            by_kind[mistake.kind].append(_shown(record, mistake))
    header, rows = score_rows(scores)
    return render(
        "evaluation.html",
        tagger=tagger,
        scores=scores,
        header=header,
        rows=rows,
        hues=_hues(scores["per_type"]),
        labels=[*scores["per_type"], None],
        confusion=confusion(gold, predicted),
        by_kind=by_kind,
    )


def _hues(labels: Iterable[str]) -> dict[str, int]:
    names = sorted(labels)
    return {name: round(200 + _GOLDEN_ANGLE * index) % 360 for index, name in enumerate(names)}


def _shown(record: Sentence, mistake: Mistake) -> _ShownMistake:
    entities = mistake.gold + mistake.predicted
    start = max(0, min(entity.start for entity in entities) - _CONTEXT)
    end = max(entity.end for entity in entities) + _CONTEXT
    gold = [_pieces(record.text, layer, start, end) for layer in _layers(mistake.gold)]
    predicted = [_pieces(record.text, layer, start, end) for layer in _layers(mistake.predicted)]
    return _ShownMistake(record.origin, gold, predicted)


def _layers(entities: Sequence[Entity]) -> list[list[Entity]]:
    """The entities in groups that do not overlap, the outermost first."""
    layers = []
    while entities:
        layers.append(outermost(entities))
        entities = [entity for entity in entities if entity not in layers[-1]]
    return layers


def _pieces(text: str, entities: Iterable[Entity], start: int, end: int) -> Pieces:
    """`text[start:end]`, cut at the flat, ordered `entities`."""
    pieces: Pieces = ["…"] if start > 0 else []
    for entity in entities:
        pieces += [text[start : entity.start], entity]
        start = entity.end
    pieces.append(text[start:end])
    if end < len(text):
        pieces.append("…")
    return pieces
