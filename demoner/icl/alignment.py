"""Placing an answer's mentions in the sentence."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import regex

from demoner.icl.json_answers import Pair
from demoner.text.sentence import Sentence, Span, cut_words

# Two characters that no entity's edge may part: letters or digits, or one and its accent.
_WITHIN_A_WORD = regex.compile(r"[\p{LC}\p{N}\p{M}][\p{LC}\p{N}]|.\p{M}")
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")
_LIST_SEPARATOR = re.compile("[,;，、]")


@dataclass
class Alignment:
    """`absent` mentions are not in the text; `overlapping` ones only inside a longer mention."""

    spans: list[Span] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)
    overlapping: list[str] = field(default_factory=list)


def cut_at_mentions(sentence: Sentence, mentions: Iterable[str]) -> Sentence:
    """Cut raw text's words where a mention follows "l'", or meets a particle as in Korean."""
    if not sentence.raw:
        return sentence
    text = sentence.text
    spellings = {
        unicodedata.normalize(form, mention.strip())
        for mention in mentions
        for form in ("NFC", "NFD")
    }
    edges: set[int] = set()
    for spelling in spellings - {""}:
        for match in re.finditer(re.escape(spelling), text):
            if not any(_is_within_a_word(text, edge) for edge in match.span()):
                edges.update(match.span())
    return Sentence(text, cut_words(sentence.offsets, sorted(edges)), raw=True)


def _is_within_a_word(text: str, offset: int) -> bool:
    return offset > 0 and _WITHIN_A_WORD.match(text, offset - 1) is not None


def align(sentence: Sentence, pairs: Sequence[Pair]) -> Alignment:
    """Every occurrence is tagged, the longest mentions first.

    A mention given several times takes its types in order, and the last type for the rest.
    """
    words = [_normalised(word) for word in sentence.words]
    folded = [word.casefold() for word in words]
    by_mention: dict[str, list[Pair]] = {}
    for mention, label in pairs:
        for name in _names_in(mention, words, folded):
            by_mention.setdefault(_normalised(name), []).append((name, label))

    alignment = Alignment()
    tagged_words: set[int] = set()
    for key in sorted(by_mention, key=len, reverse=True):
        labels = [label for _, label in by_mention[key]]
        occurrences = _occurrences(words, key) or _occurrences(folded, key.casefold())
        placed = 0
        for start, end in occurrences:
            if tagged_words.isdisjoint(range(start, end)):
                tagged_words.update(range(start, end))
                alignment.spans.append(Span(start, end, labels[min(placed, len(labels) - 1)]))
                placed += 1
        as_written, _ = by_mention[key][0]
        if not occurrences:
            alignment.absent.append(as_written)
        elif not placed:
            alignment.overlapping.append(as_written)
    alignment.spans.sort()
    return alignment


def _names_in(mention: str, words: Sequence[str], folded: Sequence[str]) -> list[str]:
    """A mention like "Ada, Bo" may be one name or a list of two, and only the sentence can tell."""
    parts = [part for part in _LIST_SEPARATOR.split(mention) if _normalised(part)]
    if len(parts) < 2 or _occurrences(folded, _normalised(mention).casefold()):
        return [mention]
    if all(_occurrences(words, _normalised(part)) for part in parts):
        return parts
    return [mention]


def _normalised(text: str) -> str:
    """Without spaces, in one Unicode form and with plain quotes."""
    return "".join(unicodedata.normalize("NFC", text).split()).translate(_PLAIN_QUOTES)


def _occurrences(words: Sequence[str], mention: str) -> list[tuple[int, int]]:
    """The runs of whole words that spell the mention. Both are normalised."""
    found = []
    for start, word in enumerate(words):
        if not word:
            continue
        spelled, end = word, start + 1
        while spelled != mention and end < len(words) and mention.startswith(spelled):
            spelled += words[end]
            end += 1
        if spelled == mention:
            found.append((start, end))
    return found
