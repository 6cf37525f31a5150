"""The one record that every strategy returns and every template takes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from demoner.errors import DemonerError
from demoner.text.sentence import Sentence, Span


@dataclass(frozen=True, init=False)
class Demonstration:
    """A sentence, and those of its spans that are shown (by default, all)."""

    sentence: Sentence
    spans: tuple[Span, ...]

    def __init__(self, sentence: Sentence, spans: Sequence[Span] | None = None) -> None:
        shown = sentence.spans if spans is None else tuple(sorted(set(spans)))
        if not set(shown) <= set(sentence.spans):
            raise DemonerError("a demonstration can show only spans of its own sentence")
        object.__setattr__(self, "sentence", sentence)
        object.__setattr__(self, "spans", shown)


class VocabularyEntry(str):
    """A word to look up whole in the encoder's vocabulary, where other words are tokenised."""


# What follows the input: the words of each part. The encoder's separator goes between parts.
Parts = tuple[tuple[str, ...], ...]
Template = Callable[[Demonstration, Mapping[str, str]], Sequence[str]]
Demonstrations = tuple[Demonstration, ...]
# Gives each of a batch of inputs its own demonstrations.
Chooser = Callable[[Sequence[Sentence]], list[Demonstrations]]
