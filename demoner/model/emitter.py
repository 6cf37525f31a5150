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
    """Gives each word its emissions: the score of each tag, before the CRF's transitions."""

    labels: list[str]
    tags: list[str]
    subwords: Subwords
    layout: Layout
    head_name: str  # Its key in the table of heads.

    @abstractmethod
    def transitions(self) -> Transitions:
        """The CRF's scores."""

    @abstractmethod
    def window_scores(self, inputs: Sequence[Window]) -> Iterator[tuple[list[int], Array]]:
        """Batch by batch: the windows' indices, and their outputs' (subwords, tags) scores."""

    def word_ids(self, sentence: Sentence) -> list[Ids]:
        """The subword ids of each word."""
        words = sentence.words
        if self.layout.recase:
            ids = recased_ids(words, self.subwords)
        else:
            ids = [self.subwords.of_word(word) for word in words]
        if self.layout.joins_pieces:
            for index in range(1, len(words)):
                if _continues_word(sentence, index):
                    ids[index] = self.subwords.continuing(words[index]) or ids[index]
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
        advance: Callable[[int], object] | None = None,
    ) -> list[Array]:
        """Each sentence's (words, tags) scores. `advance` gets each batch's number of words."""
        by_sentence = [self.windows(*pair) for pair in zip(sentences, demos, strict=True)]
        inputs = [window for own in by_sentence for window in own]
        by_window: dict[int, Array] = {}
        for indices, subword_scores in self.window_scores(inputs):
            batch = [inputs[index] for index in indices]
            word_scores = subword_scores[word_rows(batch)].mean(0)
            ends = np.cumsum([window.word_count for window in batch])
            by_window.update(zip(indices, np.split(word_scores, ends[:-1]), strict=True))
            if advance:
                advance(len(word_scores))
        in_order = (by_window[index] for index in range(len(inputs)))
        return [np.concatenate([next(in_order) for _ in own]) for own in by_sentence]


def _continues_word(sentence: Sentence, index: int) -> bool:
    """Whether this word was cut from the one before it, between two letters or digits."""
    touches = sentence.offsets[index - 1][1] == sentence.offsets[index][0]
    around_cut = sentence.words[index - 1][-1:] + sentence.words[index][:1]
    return touches and around_cut.isalnum()
