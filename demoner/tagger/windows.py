"""Where the input and the demonstration sit among the encoder's positions."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from demoner.tagger.subwords import Ids, SpecialIds

# The ids of each part of a demonstration, without separators.
DemoIds = tuple[Ids, ...]


@dataclass(frozen=True)
class Layout:
    """Fixed at training, and stored with the model.

    With `one_way` attention the input lies below position `input_length` and the demonstration
    from there on. With full attention the demonstration follows the input directly, and leaves it
    at least `input_length` positions. An encoder that is not `packed` gets ordinary padded rows.
    """

    one_way: bool
    packed: bool
    max_length: int
    input_length: int
    first_position: int

    @property
    def demo_budget(self) -> int:
        """The subwords that a demonstration may take, with a separator after each part."""
        return self.max_length - self.input_length - self.one_way

    def input_budget(self, demo: DemoIds) -> int:
        if self.one_way and demo:
            return self.input_length - 2
        return self.max_length - 2 - demo_length(demo)


@dataclass(frozen=True, slots=True)
class Window:
    """`[CLS] words [SEP]`, and the places in it of the words whose tags it gives."""

    ids: Ids
    word_starts: tuple[int, ...]
    demo: DemoIds


def demo_length(demo: DemoIds) -> int:
    return sum(len(part) + 1 for part in demo)


def with_separators(demo: DemoIds, special: SpecialIds) -> Ids:
    return tuple(index for part in demo for index in (*part, special.separator))


def windows(
    words: Sequence[Ids], demo: DemoIds, layout: Layout, special: SpecialIds
) -> list[Window]:
    """Overlapping windows that, in order, give each word exactly once, with context around it."""
    budget = layout.input_budget(demo)
    margin = budget // 5
    if sum(map(len, words)) > budget:
        # A word is tagged by its first subword, so an endless one may lose its tail.
        words = [word[: budget - 2 * margin] for word in words]
    edges = [0, *accumulate(map(len, words))]
    found, first = [], 0
    while first < len(words):
        start = first
        while start > 0 and edges[first] - edges[start - 1] <= margin:
            start -= 1
        end = first
        while end < len(words) and edges[end + 1] - edges[start] <= budget:
            end += 1
        last = end
        while end < len(words) and last > first + 1 and edges[end] - edges[last - 1] <= margin:
            last -= 1
        ids = (special.start, *(i for word in words[start:end] for i in word), special.separator)
        starts = tuple(1 + edges[index] - edges[start] for index in range(first, last))
        found.append(Window(ids, starts, demo))
        first = last
    return found
