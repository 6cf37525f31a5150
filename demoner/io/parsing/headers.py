"""Telling a word table's header from its first word, where we do not know the columns' names."""

from demoner.io import fields
from demoner.io.parsing.layout import tag_columns
from demoner.io.parsing.tables import Row, Table
from demoner.io.parsing.tags import is_tag, standard_tag, uses_prefixes
from demoner.io.reading import Reading, quoted
from demoner.text.schemes import OUTSIDE, split_tag

_WORD_IN_OTHER_LANGUAGES = (
    *("mot", "wort", "woord", "ord", "palabra", "palavra", "parola", "słowo", "slovo", "kelime"),
    *("слово", "词", "词语", "単語", "단어"),
)
_USUAL_TYPES = (
    *("per", "person", "loc", "location", "org", "organization", "organisation", "misc", "gpe"),
    *("date", "time", "product", "event"),
)


def with_unknown_header(table: Table, reading: Reading) -> Table:
    """Take the first row for the header if it has no tag, and no other row has its type.

    Among bare types such a row could also be the only entity of its type, so it is refused.
    """
    first = next((row for row in table.rows if row.cells and not row.may_be_comment), None)
    if table.header or first is None or any(is_tag(standard_tag(cell)) for cell in first.cells):
        return table
    below = Table(first.cells, [row for row in table.rows if row is not first])
    rows = [row.cells for row in below.usual_rows()]
    columns = tag_columns(rows) if rows and len(rows[0]) == len(first.cells) else []
    if not columns:
        return table
    column = columns[-1]
    tags = [cells[column] for cells in rows]
    types = {fields.plain(split_tag(standard_tag(tag))[1]) for tag in tags if tag != OUTSIDE}
    own_type = fields.plain(first.cells[column])
    is_type = own_type in types or own_type.partition("_")[0] in _USUAL_TYPES
    if not own_type or is_type:
        return table

    is_named = bool(fields.matching(first.cells, (*fields.WORDS, *_WORD_IN_OTHER_LANGUAGES)))
    if is_named or (types and uses_prefixes(tags)):
        reading.note(f"read {first.place} as the header")
        return below
    if not types or reading.columns:
        return table
    raise reading.error(first.place, _either_way(first, column))


def _either_way(first: Row, tag: int) -> str:
    word = tag - 1 if tag else 1
    return (
        f"{quoted(' '.join(first.cells))} may be a header or a word with its type; if it is a "
        f"word, give --columns {word + 1},{tag + 1}, and if it is the header, "
        f"--columns '{first.cells[word]},{first.cells[tag]}'"
    )
