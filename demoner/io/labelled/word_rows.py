"""Labelled tables with a word on each row, from CoNLL columns or CSV."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from demoner.io import fields
from demoner.io.labelled.tag_layers import choose_gold
from demoner.io.labelled.tagged import name_integers, tagged_sentence
from demoner.io.parsing.headers import with_unknown_header
from demoner.io.parsing.tables import Row, Table
from demoner.io.parsing.tags import is_integer, is_tag, standard_tag, uses_prefixes
from demoner.io.parsing.word_tables import WordTable
from demoner.io.reading import NoLabelsError, Reading, quoted
from demoner.text.schemes import OUTSIDE, spans_from_tags
from demoner.text.sentence import Sentence

_LONGEST_WORD = 20


def read_word_rows(table: Table, reading: Reading) -> list[Sentence]:
    table = _with_outside_tags(with_unknown_header(table, reading), reading)
    usual = table.usual_rows()
    if not usual:
        return []
    first_place = usual[0].place
    word_table = WordTable(table, partial(choose_gold, place=first_place, reading=reading), reading)
    layout = word_table.layout
    is_numbered = all(is_integer(tag) for tag in word_table.usual_tags)
    prefixed = uses_prefixes((reading.label_names or ()) if is_numbered else word_table.usual_tags)
    if is_numbered or not prefixed:
        _refuse_whole_sentences(word_table.usual_words, first_place, reading)

    sentences = []
    for unchecked in word_table.sentences:
        rows = word_table.checked(unchecked)
        words = word_table.words(rows)
        places = [row.place for row in rows]
        tags = [layout.tag_in(row.cells) for row in rows]
        if is_numbered and all(is_integer(tag) for tag in tags):
            tags = name_integers(tags, places, reading)
        sentence = tagged_sentence(words, tags, places, reading, prefixed=prefixed)
        if layout.nested_tag is not None:
            sentence = _with_nested(sentence, [row.cells[layout.nested_tag] for row in rows])
        sentences.append(sentence)
    return sentences


def _refuse_whole_sentences(words: Sequence[str], place: str, reading: Reading) -> None:
    """A table of texts and their classes would otherwise read as words and their types."""
    sentences = [word for word in words if " " in word.strip() or len(word) > _LONGEST_WORD]
    if 2 * len(sentences) > len(words):
        raise reading.error(
            place,
            f"its rows hold whole texts such as {quoted(sentences[0])}, not a word each, and "
            "nothing says where their entities are; add the columns start and end",
            NoLabelsError,
        )


def _with_nested(sentence: Sentence, tags: Sequence[str]) -> Sentence:
    spans = spans_from_tags(standard_tag(tag) or OUTSIDE for tag in tags)
    inner = [sentence.entity(span) for span in spans if span not in sentence.spans]
    return replace(sentence, inner=tuple(inner))


def _with_outside_tags(table: Table, reading: Reading) -> Table:
    """In a table with no O at all, a tag that is empty or says None stands for it."""
    filled = [row.cells for row in table.rows if row.cells and not row.may_be_comment]
    if not filled or any(OUTSIDE in cells[1:] for cells in filled):
        return table
    widths = {len(cells) for cells in filled}
    named = fields.matching(table.header, fields.TAGS)
    column = table.header.index(named[0]) if named else max(widths) - 1
    tags = {_cell(cells, column).lower() for cells in filled}
    types = tags - set(fields.NOTHING)
    if not types or types == tags or "o" in tags or min(widths) < column:
        return table
    if len(widths) > 1 and not all(is_tag(standard_tag(tag.upper())) for tag in types):
        return table  # Lines of prose differ in their lengths too.
    reading.note("it has no O, so empty tags and None are read as O")
    return Table(table.header, [_with_outside_tag(row, column) for row in table.rows])


def _with_outside_tag(row: Row, column: int) -> Row:
    cells = row.cells
    if row.may_be_comment:
        return row
    if not any(cells[: max(2, column + 1)]):
        return row._replace(cells=[])  # At most a note stands beside this break between sentences.
    if _cell(cells, column).lower() in fields.NOTHING:
        return row._replace(cells=[*cells[:column], OUTSIDE, *cells[column + 1 :]])
    return row


def _cell(cells: Sequence[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""
