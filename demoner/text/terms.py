"""Lists of known names, and finding them in a sentence."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from demoner.text.sentence import UNSPACED, Sentence
from demoner.text.term_words import TermWords

# Only a space between two letters or digits matters: "1 , 2 - DMH" is "1,2-DMH".
_LETTER = rf"[^\W{UNSPACED}]"
_IDLE_SPACE = re.compile(rf"(?<!{_LETTER}) | (?!{_LETTER})")
_MOST_CORRECTIONS = 100


def _key(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", text).replace("’", "'").split())
    return _IDLE_SPACE.sub("", text) if " " in text else text


class Match(NamedTuple):
    """The words `start` to `end` (exclusive) spell a term. An ambiguous one has several types."""

    start: int
    end: int
    labels: tuple[str, ...]
    is_exact: bool  # False if the letter case differs.


class TermList:
    """`by_type` has each type's terms. Those of type O are never entities."""

    def __init__(self, by_type: dict[str, list[str]]) -> None:
        self.by_type = by_type
        self._exact: dict[str, tuple[str, ...]] = {}
        self._folded: dict[str, tuple[str, ...]] = {}
        for label, terms in by_type.items():
            own = (label,)
            for key in map(_key, terms):
                for table, spelling in ((self._exact, key), (self._folded, key.casefold())):
                    if label not in (known := table.setdefault(spelling, own)):
                        table[spelling] = known + own
        self._sorted = sorted(self._folded)

    def __len__(self) -> int:
        return len(self._exact)

    @property
    def is_glossary(self) -> bool:
        """A shorter list is the user's own corrections, and so is trusted over the tagger."""
        return len(self) > _MOST_CORRECTIONS

    @cached_property
    def words(self) -> dict[str, TermWords]:
        return {label: TermWords(terms) for label, terms in self.by_type.items()}

    def matches(self, sentence: Sentence) -> Iterator[Match]:
        """The longest term that starts at each word."""
        offsets, keys = sentence.offsets, self._sorted
        for start, (left, _) in enumerate(offsets):
            longest = None
            for end in range(start + 1, len(offsets) + 1):
                key = _key(sentence.text[left : offsets[end - 1][1]])
                place = bisect_left(keys, folded := key.casefold())
                if not key or place == len(keys) or not keys[place].startswith(folded):
                    break  # No term starts like this.
                if keys[place] == folded:
                    exact = self._exact.get(key)
                    longest = Match(start, end, exact or self._folded[folded], exact is not None)
            if longest:
                yield longest
