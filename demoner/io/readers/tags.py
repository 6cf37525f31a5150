"""Words and their tags to a sentence."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from demoner.io.readers.context import Reading, quoted
from demoner.text.schemes import OUTSIDE, has_prefix, spans_from_tags, split_tag
from demoner.text.sentence import Sentence

_INTEGER = re.compile(r"-?[0-9]{1,9}(\.0)?")
_ALSO_OUTSIDE = ("o", "0", "_", "-")
_UNTYPED = ("B", "I", "E", "S")


def is_integer(tag: Any) -> bool:
    return _INTEGER.fullmatch(str(tag).strip()) is not None


@lru_cache(maxsize=4096)
def tidy(tag: str) -> str:
    """Without stray spaces, and with its role in front and in upper case."""
    tag = tag.strip()
    if tag in _ALSO_OUTSIDE:
        return OUTSIDE
    if tag in _UNTYPED:
        return f"{tag}-ENTITY"
    spaced = re.sub(r"^(\w) *[-\u2010-\u2014] *", r"\1-", tag)
    upper = spaced[:1].upper() + spaced[1:]
    return upper if has_prefix(upper) else re.sub(r"^(.+)[-_]([BIESLU])$", r"\2-\1", tag)


def is_tag(cell: str) -> bool:
    return cell == OUTSIDE or has_prefix(cell)


def uses_prefixes(tags: Iterable[str]) -> bool:
    """Whether these are tags like B-PER, not bare types (of which one may be "E-mail")."""
    counts = Counter(map(tidy, tags))
    prefixed = sum(count for tag, count in counts.items() if has_prefix(tag))
    return 2 * prefixed >= counts.total() - counts[OUTSIDE]


def name_integers(tags: Sequence[Any], places: Sequence[str], reading: Reading) -> list[str]:
    names = reading.label_names
    if names is None:
        if all(str(tag) in reading.settings.label_map for tag in tags):
            return list(map(str, tags))
        raise reading.error(
            places[0],
            "the labels are integers with no label names; give the names in order from 0 with "
            "--label-names O,B-PER,I-PER, or name the types' numbers with --label-map 4=PER,7=ORG",
        )
    numbers = [int(float(tag)) for tag in tags]
    for number, place in zip(numbers, places, strict=True):
        if not 0 <= number < len(names):
            raise reading.error(place, f"tag {number} is not among the {len(names)} label names")
    return [names[number] for number in numbers]


def tagged_sentence(
    words: Sequence[str],
    tags: Sequence[str],
    places: Sequence[str],
    prefixed: bool,
    reading: Reading,
) -> Sentence:
    """`places` says where each word stands, for messages."""
    tidied = []
    for word, tag, place in zip(words, tags, places, strict=True):
        new = tag if tag == OUTSIDE else tidy(tag)
        if not new:
            raise reading.error(place, f"the word {quoted(word)} has no tag")
        if prefixed and not is_tag(new):
            raise reading.error(
                place, f"{quoted(tag)} is not a tag like O or B-PER (the word is {quoted(word)})"
            )
        if not prefixed and new != OUTSIDE:
            new = f"I-{tag.strip()}"
        elif new != tag.strip():
            reading.count("tags respelled", place)
        tidied.append(new)
    spans = spans_from_tags(tidied)
    for span in spans if prefixed else ():
        if split_tag(tidied[span.start])[0] in "BS":
            reading.proper_openings += 1
        else:
            reading.loose_openings.append(places[span.start])
    origin = reading.at(places[0]) if places else reading.name
    return Sentence.from_words(words, spans, origin=origin)
