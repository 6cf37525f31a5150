"""Records to entities: split, tag in bounded batches, and put back together."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from demoner.evaluation.calibration import Calibration
from demoner.evaluation.scores import Scores, score
from demoner.evidence.retyping import Retyper
from demoner.evidence.terms import decode_with_terms
from demoner.io.term_files import read_terms
from demoner.model.decoding import BestPath
from demoner.model.demo_source import DemoSource, demo_ids
from demoner.model.emitter import Emitter
from demoner.runtime.reporting import progress
from demoner.settings import ReadSettings
from demoner.text.documents import InputSentence, input_sentences
from demoner.text.schemes import spans_from_tags
from demoner.text.sentence import Entity, Sentence
from demoner.text.terms import TermList
from demoner.text.words import WordStyle

if TYPE_CHECKING:
    from demoner.runtime.workers import Workers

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
    demo_source: DemoSource
    word_style: WordStyle
    terms: tuple[TermList, ...] = ()
    calibration: Calibration | None = None
    retyper: Retyper | None = None

    def with_terms(self, data: Any, reading: ReadSettings) -> "Predictor[AnyNetwork]":
        """The same predictor, with these terms after its own."""
        return replace(self, terms=self.terms + read_terms(data, self.network.labels, reading))

    def best_paths(
        self, sentences: Sequence[Sentence], advance: Callable[[int], object]
    ) -> list[BestPath]:
        """`advance` hears of the words done."""
        network = self.network
        demos = demo_ids(self.demo_source, sentences, network.subwords)
        emissions, transitions = network.emissions(sentences, demos, advance), network.transitions()
        if self.retyper:
            emissions = self.retyper.rescored(sentences, emissions, transitions, network.tags)
        return decode_with_terms(sentences, emissions, transitions, network.tags, self.terms)

    def predict(
        self, records: Sequence[Sentence], workers: "Workers | None" = None, title: str = ""
    ) -> list[Prediction]:
        """With `workers`, each process tags a share of the records, and gets all the results."""
        if workers is not None:
            return workers.map(lambda share: self.predict(share, None, title), records)
        found = [Prediction() for _ in records]
        tags, calibrated = self.network.tags, self.calibration or float
        total = sum(len(record.offsets) for record in records)
        with progress(title or None, total, "word") as bar:

            def advance(words: int) -> None:
                bar.update(min(words, total - bar.n))  # Raw text's total is a guess.

            for batch in self._batches(records):
                paths = self.best_paths([sentence for _, _, sentence in batch], advance)
                for (index, shift, sentence), path in zip(batch, paths, strict=True):
                    result = found[index]
                    result.confidence = min(result.confidence, min(path.tag_probabilities()))
                    for span in spans_from_tags(tags[tag] for tag in path.tags):
                        certainty = calibrated(path.probability(span.start, span.end))
                        result.entities.append(sentence.entity(span, certainty, shift))
        return found

    def score(
        self, records: Sequence[Sentence], workers: "Workers | None" = None, title: str = ""
    ) -> Scores:
        predicted = [item.entities for item in self.predict(records, workers, title)]
        return score([record.entities for record in records], predicted)

    def _batches(self, records: Sequence[Sentence]) -> Iterator[list[InputSentence]]:
        batch, words = [], 0
        for item in input_sentences(records, self.word_style):
            batch.append(item)
            if (words := words + len(item[2].offsets)) >= _WORDS_AT_ONCE:
                yield batch
                batch, words = [], 0
        if batch:
            yield batch
