"""What prediction asks of a network, whether torch or ONNX Runtime runs it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from demoner.model.decoding import Array, Transitions
from demoner.model.recasing import recased_ids
from demoner.model.subwords import Ids, Subwords
from demoner.model.windows import DemoIds, Layout, Window, windows, word_rows
from demoner.text.sentence import Sentence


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
        """Batch by batch: the windows' indices, and their outputs' (subwords, tags) scores."""

    def word_ids(self, sentence: Sentence) -> list[Ids]:
        subwords, words, offsets = self.subwords, sentence.words, sentence.offsets
        ids = (
            recased_ids(words, subwords) if self.layout.recase else [*map(subwords.of_word, words)]
        )
        for at in range(1, len(words)) if self.layout.joins_pieces else ():
            touches = offsets[at - 1][1] == offsets[at][0]
            if touches and (words[at - 1][-1] + words[at][0]).isalnum():
                ids[at] = subwords.continuing(words[at]) or ids[at]
        return ids

    def windows(
        self, sentence: Sentence, demo: DemoIds, word_ids: Sequence[Ids] | None = None
    ) -> list[Window]:
        words = word_ids or self.word_ids(sentence)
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
            batch = [inputs[index] for index in indices]
            words = scores[word_rows(batch)].mean(0)  # Equal to averaging the two states.
            ends = np.cumsum([item.word_count for item in batch])
            found.update(zip(indices, np.split(words, ends[:-1]), strict=True))
            advance(len(words))
        in_order = (found[index] for index in range(len(found)))
        return [np.concatenate([next(in_order) for _ in group]) for group in groups]
