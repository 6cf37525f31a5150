"""`LLMTagger`: a tagger that prompts a language model instead of training an encoder."""

from collections.abc import Iterable, Sequence
from typing import Any

from demoner.api.inputs import input_records
from demoner.display.notebook import ShownEntities, ShownScores
from demoner.evaluation.scored_sets import read_test
from demoner.icl.settings import IclSettings
from demoner.icl.tagging import InContextTagger
from demoner.settings import validate
from demoner.text.documents import split_documents
from demoner.text.sentence import Entity


class LLMTagger:
    """The arguments are `demoner icl`'s flags, with underscores."""

    def __init__(self, **settings: Any) -> None:
        given = {name: value for name, value in settings.items() if value is not None}
        self._tagger = InContextTagger(validate(IclSettings, given))

    @property
    def labels(self) -> list[str]:
        return list(self._tagger.prompter.labels)

    def prompts(self, text: str | Sequence[str]) -> list[str]:
        """The prompts for a sentence (one a type under `single-type`). No model is called."""
        (record,) = input_records([text])
        return self._tagger.prompts(record)

    def predict(
        self, inputs: Iterable[str | Sequence[str]], *, threshold: float = 0.0
    ) -> list[list[Entity]]:
        """As `Tagger.predict`. A score is the share of the answers that hold the entity."""
        records = input_records(inputs, threshold)
        found = self._tagger.tag(records).entities
        kept = [[entity for entity in row if (entity.score or 0) >= threshold] for row in found]
        return ShownEntities(kept, records)

    def evaluate(self, test: Any, *, paper_filter: bool = False, limit: int = 0) -> dict[str, Any]:
        """The scores, and the figures of `demoner icl --json`. `limit` takes a seeded sample."""
        settings = self._tagger.settings
        records = read_test(test, settings, self.labels, paper_filter, limit, settings.seed)
        outcome = self._tagger.tag(records)
        scores = ShownScores(records, outcome.entities)
        scores.update(outcome.figures(split_documents(records), settings.beta))
        return scores
