"""Finding known sentences in other text, however that text was cut into sentences and words."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate

from demoner.text.documents import sentences_of
from demoner.text.sentence import UNSPACED, Sentence
from demoner.text.words import WordStyle

_WORD = re.compile(rf"[^\W_{UNSPACED}]+|[{UNSPACED}]")
# Lengths are those of the letters and digits in UTF-8, where a Chinese character counts three.
# Different texts seldom share the start or end of a sentence that is this long.
_LEAST_SHARED = 24
_MOST_COMPARED = 200
# One word, or a Chinese name, occurs in much text that has nothing to do with a known sentence.
_LEAST_UNSPACED_CHARACTERS = 4


class SentenceIndex:
    """Known sentences, by their letters and digits alone."""

    def __init__(self, sentences: Iterable[Sentence], style: WordStyle) -> None:
        self._keys: set[str] = set()
        # The letters of each short sentence, and its keys, which also have its punctuation.
        self._short: dict[bytes, set[str]] = {}
        starts: set[bytes] = set()
        endings: set[bytes] = set()
        for sentence in _with_pieces(sentences, style):
            self._keys.add(sentence.key)
            words = _words(sentence.text)
            letters, edges = _letters_and_edges(words)
            if len(letters) >= _LEAST_SHARED:
                starts.add(letters[:_MOST_COMPARED])
                endings.update(_long_endings(letters, edges))
            elif _is_phrase(words):
                self._short.setdefault(letters, set()).add(sentence.key)
        self._starts = _Prefixes(starts)
        self._endings = _Prefixes(endings)

    def overlaps(self, sentence: Sentence) -> bool:
        """Whether it holds a known sentence, is a part of one, or starts or ends with a part."""
        if sentence.key in self._keys:
            return True
        letters, edges = _letters_and_edges(_words(sentence.text))
        if len(letters) >= _LEAST_SHARED and self._endings.agree_with(letters[:_MOST_COMPARED]):
            return True
        if any(self._starts.agree_with(ending) for ending in _long_endings(letters, edges)):
            return True
        return self._holds_short(sentence, letters, edges)

    def _holds_short(self, sentence: Sentence, letters: bytes, edges: list[int]) -> bool:
        for index, start in enumerate(edges):
            for end in edges[index + 1 : index + _LEAST_SHARED]:
                if end - start >= _LEAST_SHARED:
                    break
                keys = self._short.get(letters[start:end])
                if keys and any(key in sentence.key for key in keys):
                    return True
        return False


class _Prefixes:
    """Answers whether a text starts with one of the entries, or one of them starts with it."""

    def __init__(self, entries: Iterable[bytes]) -> None:
        # An entry that extends another adds nothing. Without those, only a text's two
        # neighbours in sorted order can agree with it.
        self._sorted: list[bytes] = []
        for entry in sorted(entries):
            if not (self._sorted and entry.startswith(self._sorted[-1])):
                self._sorted.append(entry)

    def agree_with(self, text: bytes) -> bool:
        index = bisect_left(self._sorted, text)
        if index > 0 and text.startswith(self._sorted[index - 1]):
            return True
        return index < len(self._sorted) and self._sorted[index].startswith(text)


def _with_pieces(sentences: Iterable[Sentence], style: WordStyle) -> list[Sentence]:
    """Each sentence once, and the pieces into which it would be cut if it came as raw text."""
    found = []
    for sentence in {sentence.text: sentence for sentence in sentences}.values():
        found.append(sentence)
        raw = Sentence(sentence.text, sentence.offsets, raw=True)
        pieces = [] if sentence.raw else [piece for _, piece in sentences_of(raw, style)]
        if len(pieces) > 1:
            found += pieces
    return found


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def _is_phrase(words: list[str]) -> bool:
    if all(re.match(f"[{UNSPACED}]", word) for word in words):
        return len(words) >= _LEAST_UNSPACED_CHARACTERS
    return len(words) > 1 and not all(word.isdigit() for word in words)


def _letters_and_edges(words: list[str]) -> tuple[bytes, list[int]]:
    """The words joined by nothing, and where each of them starts or ends."""
    encoded = [word.encode() for word in words]
    return b"".join(encoded), [0, *accumulate(map(len, encoded))]


def _long_endings(letters: bytes, edges: list[int]) -> list[bytes]:
    last_start = len(letters) - _LEAST_SHARED
    return [letters[edge : edge + _MOST_COMPARED] for edge in edges if edge <= last_start]
