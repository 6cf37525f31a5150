"""Results that are plain lists and dicts, and that a notebook also draws."""

from collections.abc import Sequence
from typing import Any

from demoner.display.html import entities_html, evaluation_html
from demoner.evaluation.scores import gold_entities, score
from demoner.text.sentence import Entity, Sentence

_MOST_TEXTS = 200


class ShownEntities(list[list[Entity]]):
    def __init__(self, predicted: list[list[Entity]], records: Sequence[Sentence]) -> None:
        super().__init__(predicted)
        self._records = records[:_MOST_TEXTS]
        self._predicted = predicted[:_MOST_TEXTS]

    def _repr_html_(self) -> str:
        html = entities_html(self._records, self._predicted)
        if len(self) > _MOST_TEXTS:
            html += f"<p>… and {len(self) - _MOST_TEXTS:,} more</p>"
        return html


class ShownScores(dict[str, Any]):
    def __init__(self, records: Sequence[Sentence], predicted: list[list[Entity]]) -> None:
        super().__init__(score(gold_entities(records), predicted))
        self._records = records
        self._predicted = predicted

    def _repr_html_(self) -> str:
        return evaluation_html(self._records, self._predicted)
