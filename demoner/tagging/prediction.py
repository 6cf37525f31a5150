"""Records to entities: split, tag in bounded batches, and put back together."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from demoner.evaluation.calibration import Calibration
from demoner.evidence import EVIDENCE, evidence_name
from demoner.evidence.base import Batch, Evidence
from demoner.evidence.terms import Terms
from demoner.io.term_files import read_terms
from demoner.model.decoding import Array, BestPath, decode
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
    evidence: tuple[Evidence, ...] = ()
    calibration: Calibration | None = None

    @property
    def terms(self) -> tuple[TermList, ...]:
        for evidence in self.evidence:
            if isinstance(evidence, Terms):
                return evidence.lists
        return ()

    def with_evidence(self, added: Evidence) -> "Predictor[AnyNetwork]":
        """The same predictor with this evidence, in the place of any that is of its kind."""
        by_name = {evidence_name(evidence): evidence for evidence in (*self.evidence, added)}
        in_order = tuple(by_name[name] for name in EVIDENCE if name in by_name)
        return replace(self, evidence=in_order)

    def with_term_lists(self, lists: Iterable[TermList]) -> "Predictor[AnyNetwork]":
        """The same predictor, with these lists after its own."""
        added = tuple(terms for terms in lists if terms.by_type)
        return self.with_evidence(Terms(self.terms + added)) if added else self

    def with_terms(self, data: Any, reading: ReadSettings) -> "Predictor[AnyNetwork]":
        """`data` is what the user gave as `terms`: files, pairs, a mapping or None."""
        return self.with_term_lists(read_terms(data, self.network.labels, reading))

    def best_paths(
        self,
        sentences: Sequence[Sentence],
        advance: Callable[[int], object] | None = None,
        texts: Sequence[int] | None = None,
    ) -> list[BestPath]:
        """Encode, weigh and decode. `advance` gets each number of words that has been encoded.

        `texts` numbers the text that each sentence is from. By default each stands alone.
        """
        network = self.network
        demos = demo_ids(self.demo_source, sentences, network.subwords)
        scores: Sequence[Array] = network.emissions(sentences, demos, advance)
        batch = Batch(
            sentences, texts or range(len(sentences)), network.tags, network.transitions()
        )
        for evidence in self.evidence:
            scores = evidence.weigh(batch, scores)
        return decode(scores, batch.transitions)

    def predict(
        self, records: Sequence[Sentence], workers: "Workers | None" = None, title: str = ""
    ) -> list[Prediction]:
        """With `workers`, each process tags a share of the records, and gets all the results."""
        if workers is not None:
            return workers.map(lambda share: self.predict(share, None, title), records)
        predictions = [Prediction() for _ in records]
        total = sum(len(record.offsets) for record in records)
        with progress(title or None, total, "word") as bar:

            def advance(words: int) -> None:
                bar.update(min(words, total - bar.n))  # Raw text's total is a guess.

            for batch in self._batches(records):
                indices, shifts, sentences = zip(*batch, strict=True)
                paths = self.best_paths(sentences, advance, indices)
                for index, shift, sentence, path in zip(
                    indices, shifts, sentences, paths, strict=True
                ):
                    prediction = predictions[index]
                    prediction.entities += self._entities(sentence, path, shift)
                    prediction.confidence = min(prediction.confidence, *path.tag_probabilities())
        return predictions

    def _entities(self, sentence: Sentence, path: BestPath, shift: int) -> Iterator[Entity]:
        """`shift` is where the sentence starts in its record's text."""
        for span in spans_from_tags(self.network.tags[tag] for tag in path.tags):
            probability = path.probability(span.start, span.end)
            if self.calibration:
                probability = self.calibration(probability)
            yield sentence.entity(span, probability, shift)

    def _batches(self, records: Sequence[Sentence]) -> Iterator[list[InputSentence]]:
        batch: list[InputSentence] = []
        words = 0
        for input_sentence in input_sentences(records, self.word_style):
            _, _, sentence = input_sentence
            batch.append(input_sentence)
            words += len(sentence.offsets)
            if words >= _WORDS_AT_ONCE:
                yield batch
                batch = []
                words = 0
        if batch:
            yield batch
