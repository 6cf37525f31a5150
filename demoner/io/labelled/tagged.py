"""Words and their tags to a sentence."""

from collections.abc import Sequence
from typing import Any

from demoner.io.parsing.tags import is_tag, standard_tag
from demoner.io.reading import Reading, quoted
from demoner.text.schemes import OUTSIDE, spans_from_tags, split_tag
from demoner.text.sentence import Sentence


def tagged_sentence(
    words: Sequence[str],
    tags: Sequence[str],
    places: str | Sequence[str],
    reading: Reading,
    *,
    prefixed: bool = True,
) -> Sentence:
    """`places` is where the sentence stands, or each word. Unless `prefixed`, tags are types."""
    if isinstance(places, str):
        if len(words) != len(tags):
            raise reading.error(places, f"{len(words)} tokens but {len(tags)} tags")
        places = [places] * len(words)
    checked = [
        tag if tag == OUTSIDE else _checked(word, tag, place, prefixed, reading)
        for word, tag, place in zip(words, tags, places, strict=True)
    ]
    spans = spans_from_tags(checked)
    for span in spans if prefixed else ():
        role, _ = split_tag(checked[span.start])
        if role in "BS":
            reading.proper_openings += 1
        else:
            reading.loose_openings.append(places[span.start])
    return Sentence.from_words(words, spans, origin=reading.at(places[0] if places else ""))


def _checked(word: str, tag: str, place: str, prefixed: bool, reading: Reading) -> str:
    standard = standard_tag(tag)
    if not standard:
        raise reading.error(place, f"the word {quoted(word)} has no tag")
    if not prefixed and standard != OUTSIDE:
        return f"I-{tag.strip()}"
    if not is_tag(standard):
        cause = f"{quoted(tag)} is not a tag like O or B-PER (the word is {quoted(word)})"
        raise reading.error(place, cause)
    if standard != tag.strip():
        reading.count("tags respelled", place)
    return standard


def count_repaired_openings(reading: Reading) -> None:
    """Where most entities open with I-, the scheme is IOB1 and nothing needed repair."""
    loose = reading.loose_openings
    if 0 < len(loose) <= reading.proper_openings:
        reading.count("entities repaired that lacked their B- tag", loose[0], len(loose))


def name_integers(tags: Sequence[Any], places: Sequence[str], reading: Reading) -> list[str]:
    """The names of integer tags. They come from the file or the user, and are never guessed."""
    names = reading.label_names
    if names is None:
        if all(str(tag) in reading.settings.label_map for tag in tags):
            return [str(tag) for tag in tags]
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
