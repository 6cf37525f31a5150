"""The words of a type's terms, which say something about the names that the list lacks."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from demoner.text.sentence import UNSPACED

_WORD = re.compile(rf"[^\W{UNSPACED}]+|[{UNSPACED}]")
_WEIGHT = 14.0
# A list can be thorough about one corner of a type and silent on the rest.
_MOST_DOUBT = 4.0
# A few terms prove little, so every type is taken to have this many more words that occur once.
_ASSUMED_SINGLE_WORDS = 10
# Real names always leave many single words. A list with fewer was made from a pattern.
_LEAST_NATURAL_SHARE = 0.2


def plain_words(text: str) -> list[str]:
    """Runs of letters and digits, in lower case. Each Chinese character is one."""
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


class TermWords:
    """`doubt` is how far a word outside `seen` counts against the type, in tag scores.

    The fewer of the words occur only once, the nearer the list is to having them all.
    """

    def __init__(self, terms: Iterable[str]) -> None:
        self.seen = Counter(plain_words("\n".join({term.casefold() for term in terms})))
        singles = [*self.seen.values()].count(1)
        share = (singles + _ASSUMED_SINGLE_WORDS) / (len(self.seen) + _ASSUMED_SINGLE_WORDS)
        is_natural = singles >= _LEAST_NATURAL_SHARE * len(self.seen)
        self.doubt = min(_MOST_DOUBT, -_WEIGHT * math.log(share)) if is_natural else 0.0
