"""Placing an answer's mentions in the sentence."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import regex

from demoner.text.sentence import Sentence, Span, cut_words

_WITHIN_A_WORD = regex.compile(r"[\p{LC}\p{N}\p{M}][\p{LC}\p{N}]|.\p{M}")
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")


@dataclass
class Alignment:
    """`absent` mentions are not in the text; `overlapping` ones only inside a longer mention."""

    spans: list[Span] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)
    overlapping: list[str] = field(default_factory=list)


def _squeezed(text: str) -> str:
    return "".join(unicodedata.normalize("NFC", text).split()).translate(_PLAIN_QUOTES)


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


def cut_at_mentions(sentence: Sentence, mentions: Iterable[str]) -> Sentence:
    """Cut raw text's words where a mention follows "l'", or meets a particle as in Korean."""
    text, edges = sentence.text, set[int]()
    forms = {unicodedata.normalize(form, m.strip()) for m in mentions for form in ("NFC", "NFD")}
    for mention in forms - {""} if sentence.raw else ():
        for match in re.finditer(re.escape(mention), text):
            if not any(at and _WITHIN_A_WORD.match(text, at - 1) for at in match.span()):
                edges.update(match.span())
    return Sentence(text, cut_words(sentence.offsets, sorted(edges)), raw=sentence.raw)


def align(sentence: Sentence, pairs: Sequence[tuple[str, str]]) -> Alignment:
    """Every occurrence is tagged, the longest mentions first.

    A mention given several times takes its types in order, and the last type for the rest.
    """
    words = [_squeezed(word) for word in sentence.words]
    folded = [word.casefold() for word in words]
    by_mention: dict[str, list[tuple[str, str]]] = {}
    for mention, label in pairs:
        # "Ada, Bo" may be one name or a list of two, and only the sentence can tell.
        parts = [part for part in re.split("[,;，、]", mention) if _squeezed(part)]
        is_list = not _places(folded, _squeezed(mention).casefold()) and len(parts) > 1
        is_list = is_list and all(_places(words, _squeezed(part)) for part in parts)
        for part in parts if is_list else [mention]:
            by_mention.setdefault(_squeezed(part), []).append((part, label))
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
