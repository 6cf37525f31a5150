"""Where the input and the demonstration sit among the encoder's positions."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain

import numpy as np
from numpy.typing import NDArray

from demoner.model.subwords import Ids, SpecialIds

# The ids of each part of a demonstration, without separators.
DemoIds = tuple[Ids, ...]


@dataclass(frozen=True)
class Layout:
    """Fixed at training, and stored with the model.

    With `one_way` attention the input lies below position `input_length` and the demonstration
    from there on. With full attention the demonstration follows the input directly, and leaves it
    at least `input_length` positions. An encoder that is not `packed` gets ordinary padded rows.
    With `word_ends` a word is tagged from its first and last subwords, and else from its first.
    With `joins_pieces` a word that was cut from the one before reads as its continuation.
    """

    one_way: bool
    packed: bool
    max_length: int
    input_length: int
    first_position: int
    word_ends: bool = False
    recase: bool = False
    joins_pieces: bool = False

    @property
    def demo_budget(self) -> int:
        """The subwords that a demonstration may take, with a separator after each part."""
        budget = self.max_length - self.input_length
        if self.one_way:
            return budget - 1  # The demonstration has a start token of its own.
        return budget

    def input_budget(self, demo: DemoIds) -> int:
        """The subwords that a window may take, besides its start token and its separator."""
        if self.one_way and demo:
            return self.input_length - 2
        return self.max_length - 2 - demo_length(demo)


@dataclass(frozen=True, slots=True)
class Window:
    """`[CLS] words [SEP]`, and the places in it that its words are tagged from.

    A place in `last_subwords` belongs to the same word as the place before it.
    """

    ids: Ids
    outputs: tuple[int, ...]
    demo: DemoIds
    last_subwords: frozenset[int] = frozenset()

    @property
    def word_count(self) -> int:
        return len(self.outputs) - len(self.last_subwords)


def word_rows(windows: Sequence[Window]) -> NDArray[np.intp]:
    """(2, words): where each word's first and last subwords are, among all the windows' outputs."""
    is_first = [place not in window.last_subwords for window in windows for place in window.outputs]
    first = np.flatnonzero(is_first)
    next_first = np.append(first[1:], len(is_first))
    return np.stack([first, next_first - 1])


def demo_length(demo: DemoIds) -> int:
    """In subwords, with a separator after each part."""
    return sum(len(part) + 1 for part in demo)


def with_separators(demo: DemoIds, special: SpecialIds) -> Ids:
    return tuple(index for part in demo for index in (*part, special.separator))


def windows(
    words: Sequence[Ids], demo: DemoIds, layout: Layout, special: SpecialIds
) -> list[Window]:
    """Overlapping windows that, in order, give each word exactly once, with context around it."""
    budget = layout.input_budget(demo)
    margin = budget // 5  # The subwords of context on either side of the words that are tagged.
    if sum(map(len, words)) > budget:
        # A word longer than a window is cut short, so that some context fits beside it.
        words = [word[: budget - 2 * margin] for word in words]
    edges = [0, *accumulate(map(len, words))]

    def subwords_between(start: int, end: int) -> int:
        return edges[end] - edges[start]

    # A window reads the words from `start` to `end`, and tags those from `first` to `last`.
    found = []
    first = 0
    while first < len(words):
        start = first
        while start > 0 and subwords_between(start - 1, first) <= margin:
            start -= 1
        end = first
        while end < len(words) and subwords_between(start, end + 1) <= budget:
            end += 1
        last = end
        if end < len(words):
            while last > first + 1 and subwords_between(last - 1, end) <= margin:
                last -= 1

        ids = (special.start, *chain.from_iterable(words[start:end]), special.separator)
        # The start token is at place 0.
        word_starts = {1 + subwords_between(start, word) for word in range(first, last)}
        word_ends = set()
        if layout.word_ends:
            word_ends = {subwords_between(start, word + 1) for word in range(first, last)}
        outputs = tuple(sorted(word_starts | word_ends))
        found.append(Window(ids, outputs, demo, frozenset(word_ends - word_starts)))
        first = last
    return found
