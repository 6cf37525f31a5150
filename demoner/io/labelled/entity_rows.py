"""Tables with a row for each entity, in which the entity's text is repeated."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from demoner.io import fields
from demoner.io.parsing.csv_files import cells_by_name
from demoner.io.parsing.tables import Table
from demoner.io.reading import Reading, quoted
from demoner.text.sentence import UNSPACED

_TYPES = ("label", "type", "entity_type", "tag", "category")
_MENTIONS = ("mention", "name", "entity", "entity_text", "entity_name", "span", "term", "value")
_LETTER = rf"[^\W{UNSPACED}]"

Records = Iterable[tuple[str, dict[str, Any]]]


def entity_records(table: Table, start_names: Sequence[str]) -> Records:
    """From rows with offsets. A row with neither offsets nor a type is a text with no entity."""
    text_name = fields.matching(table.header, fields.TEXT)[-1]
    needed = fields.matching(table.header, (*start_names, "label", "type"))
    records: dict[str, tuple[str, dict[str, Any]]] = {}
    for row in table.rows:
        entity = cells_by_name(row, table.header)
        text = entity.pop(text_name)
        _, record = records.setdefault(text, (row.place, {"text": text, "entities": []}))
        if any(entity[name].strip() for name in needed):
            record["entities"].append(entity)
    return records.values()


def mention_column(table: Table) -> str | None:
    """The column that gives a part of each row's text, where another gives its type."""
    if not fields.matching(table.header, _TYPES):
        return None
    text_name = fields.matching(table.header, fields.TEXT)[0]
    rows = [cells_by_name(row, table.header) for row in table.rows]
    for name in fields.matching(table.header, _MENTIONS):
        pairs = [(row[name].strip(), row[text_name].strip()) for row in rows if row[name].strip()]
        parts = sum(mention in text and mention != text for mention, text in pairs)
        if 2 * parts > len(pairs):
            return name
    return None


def mention_records(table: Table, mention_name: str, reading: Reading) -> Records:
    """From rows with no offsets. A mention needs as many rows as it has places in its text."""
    text_name = fields.matching(table.header, fields.TEXT)[0]
    type_name = fields.matching(table.header, _TYPES)[0]
    rows = [(row.place, cells_by_name(row, table.header)) for row in table.rows]
    row_counts = Counter((cells[text_name], cells[mention_name].strip()) for _, cells in rows)
    used: Counter[tuple[str, str]] = Counter()
    records: dict[str, tuple[str, dict[str, Any]]] = {}
    for place, cells in rows:
        text, mention = cells[text_name], cells[mention_name].strip()
        _, record = records.setdefault(text, (place, {"text": text, "entities": []}))
        if not mention:
            continue
        whole_words = rf"(?<!{_LETTER}){re.escape(mention)}(?!{_LETTER})"
        found = list(re.finditer(whole_words, text)) or list(re.finditer(re.escape(mention), text))
        if len(found) != row_counts[text, mention]:
            raise reading.error(
                place,
                f"the mention {quoted(mention)} has {row_counts[text, mention]} of the rows, but "
                f"its text holds it {len(found)} times; add the columns start and end",
            )
        start, end = found[used[text, mention]].span()
        used[text, mention] += 1
        entity = {"start": start, "end": end, "label": cells[type_name], "text": mention}
        record["entities"].append(entity)
    return records.values()
