"""Results that are plain lists and dicts, and that a notebook also draws."""

from collections.abc import Sequence
from typing import Any

from demoner.display.html import entities_html, evaluation_html
from demoner.evaluation.scores import score
from demoner.text.sentence import Entity, Sentence

_MOST_TEXTS = 200


class ShownEntities(list[list[Entity]]):
    def __init__(self, predicted: list[list[Entity]], records: Sequence[Sentence]) -> None:
        super().__init__(predicted)
        self._shown = records[:_MOST_TEXTS], predicted[:_MOST_TEXTS]

    def _repr_html_(self) -> str:
        more = len(self) - _MOST_TEXTS
        return entities_html(*self._shown) + (f"<p>… and {more:,} more</p>" if more > 0 else "")


class ShownScores(dict[str, Any]):
    def __init__(self, records: Sequence[Sentence], predicted: list[list[Entity]]) -> None:
        scores = score([record.entities for record in records], predicted)
        super().__init__(scores)
        self._shown = records, predicted, scores

    def _repr_html_(self) -> str:
        return evaluation_html(*self._shown)
