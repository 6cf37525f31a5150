"""Full stops and other marks that end no sentence, because training entities run over them.

A rule is one of these:

    St.             a short abbreviation
    0.              any number below 100 before that mark
    Aa.             any capitalised word before that mark
    <Aaaa.> <Aa>    a word of the first shape before a word of the second

Rules are stored with a model, which may be published, so no longer word is learned.
"""

import re
from collections import Counter
from collections.abc import Iterable

from demoner.text.inner_cuts import shape_of

_REACH = 40  # How many characters on either side of a sentence's end are looked at.
_LAST_WORD = re.compile(r"\w+\W+$")
_SMALL_NUMBER = re.compile(r"^\d\d?(?!\w)")
_WITHOUT_WORD = re.compile(r"(?:0|Aa)\W+|[^\W\d]{1,3}\.|<[Aa0\W_]*> <[Aa0\W_]*>")


def rules_at(text: str, end: int) -> list[str]:
    """Every rule that would keep a sentence from ending at `end`."""
    stop = _stop_before(text, end)
    return [stop, _any_capitalised(stop), _shapes_around(text, end)] if stop else []


def learn_stops(ends: Iterable[tuple[str, int]]) -> tuple[str, ...]:
    """Rules for all of `ends`, each a text and a place in it where no sentence may end."""
    stops: set[str] = set()
    rules = set()
    for text, end in ends:
        if stop := _stop_before(text, end):
            stops.add(stop)
            rules.add(_shapes_around(text, end) if spells_a_word(stop) else stop)
    # Where this happens after several names, it will happen after names that we have not seen.
    general = Counter(map(_any_capitalised, stops))
    rules.update(rule for rule, count in general.items() if count > 1)
    return tuple(sorted(rules))


def spells_a_word(rule: str) -> bool:
    """Whether a rule holds more of the training text than a short abbreviation."""
    return _WITHOUT_WORD.fullmatch(rule) is None


def _stop_before(text: str, end: int) -> str:
    """The word and marks that end the sentence at `end`."""
    found = _LAST_WORD.search(text[max(0, end - _REACH) : end])
    if found is None:
        return ""
    return _SMALL_NUMBER.sub("0", "".join(found[0].split()))


def _any_capitalised(stop: str) -> str:
    return re.sub(r"^\w+", "Aa", stop) if stop[0].isupper() else stop


def _shapes_around(text: str, end: int) -> str:
    following = re.match(r"\s*(\w*)", text[end : end + _REACH])
    next_word = following[1] if following else ""
    return f"{shape_of(_stop_before(text, end))} {shape_of(next_word)}"
