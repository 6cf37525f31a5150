"""Lists of known names, and finding them in a sentence."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Collection, Iterator
from enum import IntEnum
from typing import NamedTuple

from demoner.text.schemes import OUTSIDE
from demoner.text.sentence import UNSPACED, Sentence

_LETTER = rf"[^\W{UNSPACED}]"
_SPACE_BESIDE_A_MARK = re.compile(rf"(?<!{_LETTER}) | (?!{_LETTER})")


class Case(IntEnum):
    """How the letter case of a text compares with a term's, from the closest."""

    SAME = 0
    MORE_CAPITALS = 1  # "Aspirin" or "ASPIRIN", for the term "aspirin".
    FEWER_CAPITALS = 2  # "turkey", for the term "Turkey".


class Match(NamedTuple):
    """The words `start` to `end` (exclusive) spell a term. An ambiguous one has several types."""

    start: int
    end: int
    labels: tuple[str, ...]
    case: Case


class TermList:
    """`by_type` has each type's terms. Those of type O are never entities."""

    def __init__(self, by_type: dict[str, list[str]]) -> None:
        self.by_type = by_type
        # For each spelling in lower case, the terms with that spelling and their types.
        self._entries: dict[str, tuple[tuple[str, str], ...]] = {}
        for label, terms in by_type.items():
            for term in map(_normalised, terms):
                folded = term.casefold()
                known = self._entries.get(folded, ())
                if (term, label) not in known:
                    self._entries[folded] = (*known, (term, label))
        self._sorted = sorted(self._entries)

    def __len__(self) -> int:
        return sum(len(entries) for entries in self._entries.values())

    def only(self, labels: Collection[str]) -> "TermList":
        """The terms of these types, and those of type O."""
        kept = {*labels, OUTSIDE}
        return TermList({label: terms for label, terms in self.by_type.items() if label in kept})

    def matches(self, sentence: Sentence) -> Iterator[Match]:
        """Every run of whole words that spells a term."""
        offsets = sentence.offsets
        for start, (left, _) in enumerate(offsets):
            for end in range(start + 1, len(offsets) + 1):
                right = offsets[end - 1][1]
                text = _normalised(sentence.text[left:right])
                if not self._starts_a_term(text):
                    break
                if match := self._match(text, start, end):
                    yield match

    def _starts_a_term(self, text: str) -> bool:
        folded = text.casefold()
        place = bisect_left(self._sorted, folded)
        return bool(text) and place < len(self._sorted) and self._sorted[place].startswith(folded)

    def _match(self, text: str, start: int, end: int) -> Match | None:
        """The terms that are closest to `text` in letter case decide its types."""
        labels_by_case: dict[Case, list[str]] = {}
        for term, label in self._entries.get(text.casefold(), ()):
            case = _compare_case(text, term, label)
            if case is not None:
                labels_by_case.setdefault(case, []).append(label)
        if not labels_by_case:
            return None
        closest = min(labels_by_case)
        return Match(start, end, tuple(dict.fromkeys(labels_by_case[closest])), closest)


def _compare_case(text: str, term: str, label: str) -> Case | None:
    """None where the difference in case makes `text` another word than the term."""
    if text == term:
        return Case.SAME
    if label == OUTSIDE:
        return None  # To rule out "may" says nothing of "May".
    if term.isupper() and text.islower() and " " not in term:
        return None  # "us" is not "US", and "who" is not "WHO".
    for ours, theirs in zip(term, text, strict=False):
        if ours.isupper() and theirs.islower():
            return Case.FEWER_CAPITALS
    return Case.MORE_CAPITALS


def _normalised(text: str) -> str:
    """Only a space between two letters or digits is kept, so "1 , 2 - DMH" is "1,2-DMH"."""
    text = unicodedata.normalize("NFKC", text).replace("’", "'")
    text = " ".join(text.split())
    return _SPACE_BESIDE_A_MARK.sub("", text) if " " in text else text
