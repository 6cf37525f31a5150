"""What prediction asks of a network, whether torch or ONNX Runtime runs it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from demoner.corpus.sentence import Sentence
from demoner.tagger.decoding import Array, Transitions
from demoner.tagger.subwords import Subwords
from demoner.tagger.windows import DemoIds, Layout, Window, windows


class Emitter(ABC):
    labels: list[str]
    tags: list[str]
    subwords: Subwords
    layout: Layout

    @abstractmethod
    def transitions(self) -> Transitions:
        """The CRF's scores."""

    @abstractmethod
    def window_scores(self, inputs: Sequence[Window]) -> Iterator[tuple[list[int], Array]]:
        """Batch by batch: the windows' indices, and their words' (words, tags) scores."""

    def windows(self, sentence: Sentence, demo: DemoIds) -> list[Window]:
        words = [self.subwords.of_word(word) for word in sentence.words]
        return windows(words, demo, self.layout, self.subwords.special)

    def emissions(
        self,
        sentences: Sequence[Sentence],
        demos: Sequence[DemoIds],
        advance: Callable[[int], object] = int,
    ) -> list[Array]:
        """Each sentence's (words, tags) scores. `advance` hears of the words done."""
        groups = [self.windows(*pair) for pair in zip(sentences, demos, strict=True)]
        inputs = [window for group in groups for window in group]
        found: dict[int, Array] = {}
        for indices, scores in self.window_scores(inputs):
            ends = np.cumsum([len(inputs[index].word_starts) for index in indices])
            found.update(zip(indices, np.split(scores, ends[:-1]), strict=True))
            advance(len(scores))
        in_order = (found[index] for index in range(len(found)))
        return [np.concatenate([next(in_order) for _ in group]) for group in groups]
