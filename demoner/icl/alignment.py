"""Placing an answer's mentions in the sentence."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from demoner.corpus.sentence import Sentence, Span

_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")


@dataclass
class Alignment:
    """`absent` mentions are not in the text; `overlapping` ones only inside a longer mention."""

    spans: list[Span] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)
    overlapping: list[str] = field(default_factory=list)


def _squeezed(text: str) -> str:
    return "".join(text.split()).translate(_PLAIN_QUOTES)


def _places(words: Sequence[str], mention: str) -> list[tuple[int, int]]:
    """The runs of whole words that spell the mention, however either is spaced."""
    places = []
    for start, word in enumerate(words):
        end, spelled = start + 1, word
        while word and spelled != mention and end < len(words) and mention.startswith(spelled):
            spelled += words[end]
            end += 1
        if word and spelled == mention:
            places.append((start, end))
    return places


def align(sentence: Sentence, pairs: Sequence[tuple[str, str]]) -> Alignment:
    """Every occurrence is tagged, the longest mentions first.

    A mention given several times takes its types in order, and the last type for the rest.
    """
    words = [_squeezed(word) for word in sentence.words]
    folded = [word.casefold() for word in words]
    by_mention: dict[str, list[tuple[str, str]]] = {}
    for mention, label in pairs:
        by_mention.setdefault(_squeezed(mention), []).append((mention, label))
    result, taken = Alignment(), [False] * len(words)
    for key in sorted(by_mention, key=len, reverse=True):
        given, placed = by_mention[key], 0
        places = _places(words, key) or _places(folded, key.casefold())
        for start, end in places:
            if not any(taken[start:end]):
                taken[start:end] = [True] * (end - start)
                result.spans.append(Span(start, end, given[min(placed, len(given) - 1)][1]))
                placed += 1
        if not placed:
            (result.overlapping if places else result.absent).append(given[0][0])
    result.spans.sort()
    return result
