"""Entities that are marked inside their text, as in `[PER : Ada] left`."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from demoner.io import fields
from demoner.io.labelled.drafts import Annotation, Draft
from demoner.io.reading import Reading
from demoner.text.sentence import text_key

_SLOT = re.compile(r"\[ *(?P<type>[^\W\d][\w./ -]{0,80}?) *: +(?P<mention>[^\[\]]+)\]")


def has_slots(text: Any) -> bool:
    """Prose may hold "[Note: see below]", so only a space before the colon shows markup."""
    return isinstance(text, str) and any(" : " in match[0] for match in _SLOT.finditer(text))


def unmarked(
    text: str, place: str, pattern: re.Pattern[str], types: Callable[[re.Match[str]], list[str]]
) -> Draft:
    """The text with only the group `mention` of each match, which is an entity of its `types`."""
    pieces = []
    annotations = []
    length = position = 0
    for match in pattern.finditer(text):
        before, mention = text[position : match.start()], match["mention"]
        start = length + len(before)
        length = start + len(mention)
        annotations += [Annotation(start, length, label, place=place) for label in types(match)]
        pieces += [before, mention]
        position = match.end()
    return Draft("".join([*pieces, text[position:]]), place, annotations)


def slot_draft(text: str, place: str) -> Draft:
    return unmarked(text, place, _SLOT, lambda match: [match["type"]])


def marked_up_field(records: Sequence[Mapping[str, Any]], reading: Reading) -> str | None:
    """The field that holds the entities as markup, judged over the whole file.

    It is the field that --columns names for the gold, one with a known name, or a copy of another
    field but for its markup. Where no record has any other gold, it may be the text itself.
    """
    chosen = [str(name) for name in reading.columns[1:2]]
    if records and not chosen:
        known = fields.matching(records[0], fields.MARKED_UP)
        if known and isinstance(records[0][known[0]], str):
            return known[0]
    for record in records:
        marked = [name for name in chosen or record if has_slots(record.get(name))]
        if not marked:
            continue
        for name in marked:
            if chosen or plain_copies(record, name):
                return name
        texts = fields.matching(marked, fields.TEXT)
        return texts[0] if texts and not any(map(_has_other_gold, records)) else None
    return None


def plain_copies(record: Mapping[str, Any], marked_field: str) -> list[str]:
    """The other fields that hold the marked-up field's text."""
    key = text_key(slot_draft(record[marked_field], "").text)
    strings = [name for name, value in record.items() if isinstance(value, str)]
    return [name for name in strings if name != marked_field and text_key(record[name]) == key]


def _has_other_gold(record: Mapping[str, Any]) -> bool:
    return any(isinstance(value, list | tuple | Mapping) for value in record.values())
