"""Records to entities: split, tag in bounded batches, and put back together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Generic, TypeVar

from demoner.corpus.documents import as_input, sentences_of
from demoner.corpus.schemes import spans_from_tags
from demoner.corpus.sentence import Entity, Sentence
from demoner.corpus.words import WordStyle
from demoner.reporting import progress
from demoner.scoring import Scores, score
from demoner.tagger.decoding import decode
from demoner.tagger.demos import Demos, demo_ids
from demoner.tagger.emitter import Emitter

if TYPE_CHECKING:
    from demoner.workers import Workers

AnyNetwork = TypeVar("AnyNetwork", bound=Emitter)

_WORDS_AT_ONCE = 8_000


@dataclass
class Prediction:
    """`confidence` is the marginal probability of the record's least certain tag."""

    entities: list[Entity] = field(default_factory=list)
    confidence: float = 1.0

    def above(self, threshold: float) -> list[Entity]:
        return [entity for entity in self.entities if (entity.score or 0) >= threshold]


@dataclass(frozen=True)
class Predictor(Generic[AnyNetwork]):
    network: AnyNetwork
    demos: Demos
    word_style: WordStyle

    def predict(
        self,
        records: Sequence[Sentence],
        workers: "Workers | None" = None,
        title: str | None = None,
    ) -> list[Prediction]:
        """With `workers`, each process tags a share of the records, and gets all the results."""
        if workers is not None:
            return workers.map(lambda share: self.predict(share, None, title), records)
        found = [Prediction() for _ in records]
        transitions, tags = self.network.transitions(), self.network.tags
        total = sum(len(record.offsets) for record in records)
        with progress(title, total, "word") as bar:

            def advance(words: int) -> None:
                bar.update(min(words, total - bar.n))  # For raw text the total is an estimate.

            for batch in self._batches(records):
                sentences = [sentence for _, _, sentence in batch]
                demos = demo_ids(self.demos, sentences, self.network.subwords)
                paths = decode(self.network.emissions(sentences, demos, advance), transitions)
                for (index, shift, sentence), path in zip(batch, paths, strict=True):
                    result = found[index]
                    result.confidence = min(result.confidence, path.lowest_probability())
                    for span in spans_from_tags(tags[tag] for tag in path.tags):
                        entity = sentence.entity(span, path.probability(span.start, span.end))
                        start, end = entity.start + shift, entity.end + shift
                        result.entities.append(replace(entity, start=start, end=end))
        return found

    def score(
        self,
        records: Sequence[Sentence],
        workers: "Workers | None" = None,
        title: str | None = None,
    ) -> Scores:
        predicted = [item.entities for item in self.predict(records, workers, title)]
        return score([record.entities for record in records], predicted)

    def _batches(self, records: Sequence[Sentence]) -> Iterator[list[tuple[int, int, Sentence]]]:
        """Each sentence comes with its record's index and its place in that record's text."""
        batch, words = [], 0
        for index, record in enumerate(records):
            for shift, sentence in sentences_of(as_input(record, self.word_style)):
                batch.append((index, shift, sentence))
                words += len(sentence.offsets)
                if words >= _WORDS_AT_ONCE:
                    yield batch
                    batch, words = [], 0
        if batch:
            yield batch
