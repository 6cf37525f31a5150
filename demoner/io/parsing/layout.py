"""Which column of a word-a-row table holds the words, and which the tags."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from demoner.io import fields
from demoner.io.parsing.tags import is_tag, standard_tag
from demoner.io.reading import Reading
from demoner.text.schemes import OUTSIDE, split_tag

Cells = Sequence[str]
# From the rows and the column of words, if known, to the columns of tags and of nested tags.
ChooseTags = Callable[[Sequence[Cells], int | None], tuple[int | None, int | None]]

_CHUNKS = {"NP", "VP", "PP", "ADVP", "ADJP", "SBAR", "PRT", "CONJP", "INTJ", "LST", "UCP"}
_KEYED_TAG = re.compile(r"(?:^|\|)(?i:name|ner?|ent|entity|tag)=([^|]+)")
_WORD_ID = re.compile(r"[0-9]{1,9}([-.][0-9]+)?")
_EMPTY_CELLS = ("_", "-", "0")
_WORD_NAMES = [name for name in fields.WORDS if name != "sentence"]


@dataclass(frozen=True)
class Layout:
    """The number of each column, from 0, or None where the table has no such column."""

    width: int
    word: int
    tag: int | None
    nested_tag: int | None
    word_id: int | None
    sentence_id: int | None
    document_id: int | None
    tag_is_keyed: bool  # The tag is one of several key=value items, as in CoNLL-U's MISC.
    ids_are_sentences: bool  # A column of ids that no header names may number documents instead.

    @property
    def least_width(self) -> int:
        needed = (self.word, self.tag, self.nested_tag, self.sentence_id)
        return 1 + max(column for column in needed if column is not None)

    def tag_in(self, cells: Cells) -> str:
        if self.tag is None or self.tag >= len(cells):
            return ""
        cell = cells[self.tag]
        if self.tag_is_keyed and cell:
            match = _KEYED_TAG.search(cell)
            return match[1] if match else OUTSIDE
        return cell

    def sentence_in(self, cells: Cells) -> str:
        """The document's id is part of it, since sentence ids may start again in each."""
        columns = [at for at in (self.document_id, self.sentence_id) if at is not None]
        return " ".join(cells[at].strip() for at in columns if at < len(cells)).strip()


def find_layout(
    rows: Sequence[Cells], header: Cells, choose_tags: ChooseTags, reading: Reading
) -> Layout:
    """From --columns, then the header, then the cells. All of `rows` have one width."""
    width = len(rows[0])

    def by_header(known: Sequence[str], *taken: int | None) -> int | None:
        found = [header.index(name) for name in fields.matching(header[:width], known)]
        return next((column for column in found if column not in taken), None)

    chosen = [_column_named(name, header, width, reading) for name in reading.columns]
    word, tag, sentence_id = (*chosen, None, None, None)[:3]
    word_id = 0 if word != 0 and has_word_ids(rows) else None
    if word is None:
        word = by_header(_WORD_NAMES)

    nested_tag = None
    if tag is None and reading.role == "predictions":
        tag = by_header(fields.PREDICTED, word)
    if tag is None:
        tag = by_header(fields.TAGS, word)
    if tag is None and width > 1 and _has_keyed_tags(rows, width - 1):
        tag = width - 1
    if tag is None:
        tag, nested_tag = choose_tags(rows, word)

    if sentence_id is None:
        sentence_id = by_header(fields.SENTENCE_ID, word, tag)
    ids_are_sentences = sentence_id is not None
    free = [at for at in range(width) if at not in (tag, nested_tag, sentence_id, word)]
    if word is None:
        if not free:
            raise reading.error("", "there are tags but no words")
        word = _likeliest_words(rows, free, word_id)

    document_id = None
    if ids_are_sentences:
        document_id = by_header(fields.DOCUMENT_ID, word, tag, sentence_id)
    else:
        named_id = by_header(["id"])
        candidates = [at for at in reversed(free) if at < word or at == named_id]
        sentence_id = next((at for at in candidates if _mostly_repeats(rows, at)), None)

    return Layout(
        width=width,
        word=word,
        tag=tag,
        nested_tag=nested_tag,
        word_id=None if word_id in (word, sentence_id) else word_id,
        sentence_id=sentence_id,
        document_id=document_id,
        tag_is_keyed=tag is not None and _has_keyed_tags(rows, tag),
        ids_are_sentences=ids_are_sentences,
    )


def tag_columns(rows: Sequence[Cells], word: int | None = None) -> list[int]:
    """The columns other than `word` that hold tags, judged over all rows, as O is also a word.

    Tags like B-PER are preferred, then bare types, and last the tags of syntactic chunks.
    """
    width = len(rows[0])
    prefixed: list[int] = []
    bare: list[int] = []
    chunks: list[int] = []
    for column in range(width) if width > 1 else ():
        cells = _cell_counts(rows, column)
        filled = Counter({cell: n for cell, n in cells.items() if cell not in _EMPTY_CELLS})
        tags = _tag_counts(filled)
        types = [split_tag(tag)[1] for tag in tags.elements() if tag != OUTSIDE]
        if (types or OUTSIDE in cells) and tags.total() >= 0.8 * filled.total():
            if 2 * sum(label in _CHUNKS for label in types) > len(types):
                chunks.append(column)
            else:
                prefixed.append(column)
        elif cells[OUTSIDE] >= max(1, 0.2 * len(rows)):
            bare.append(column)
    return [column for column in prefixed or bare or chunks if column != word]


def distinct_tag_columns(rows: Sequence[Cells], columns: Sequence[int]) -> list[int]:
    """Of columns of tags, those that hold entities and repeat no earlier one; or else the last."""
    first_with: dict[tuple[str, ...], int] = {}
    for column in columns:
        tags = tuple(row[column] for row in rows)
        if any(standard_tag(tag) != OUTSIDE for tag in tags):
            first_with.setdefault(tags, column)
    return list(first_with.values()) or list(columns[-1:])


def has_word_ids(rows: Sequence[Cells]) -> bool:
    """Whether the first of several columns numbers the words."""
    return len(rows[0]) > 1 and _counts_up(rows, 0)


def _column_named(name: str | int, header: Cells, width: int, reading: Reading) -> int:
    names = [fields.plain(cell) for cell in header]
    if fields.plain(name) in names:
        return names.index(fields.plain(name))
    if str(name).isdecimal() and 0 < int(name) <= width:
        return int(name) - 1
    known = f"the columns are {', '.join(header)}" if header else f"there are {width}"
    raise reading.error("", f"there is no column {name!r}; {known}")


def _likeliest_words(rows: Sequence[Cells], free: list[int], word_id: int | None) -> int:
    """The first of the `free` columns that holds no ids."""
    for column in free:
        if not _counts_up(rows, column) and not _mostly_repeats(rows, column):
            return column
    return next((column for column in free if column != word_id), free[0])


def _cell_counts(rows: Sequence[Cells], column: int) -> Counter[str]:
    return Counter(row[column].strip() for row in rows if column < len(row))


def _tag_counts(cells: Counter[str]) -> Counter[str]:
    tags: Counter[str] = Counter()
    for cell, count in cells.items():
        # A tag has a mark after its first letter or before its last, which few words have.
        if cell[1:2].isalpha() and cell[-2].isalpha():
            continue
        if is_tag(tag := standard_tag(cell)):
            tags[tag] += count
    return tags


def _has_keyed_tags(rows: Sequence[Cells], column: int) -> bool:
    return any(_KEYED_TAG.search(cell) for cell in _cell_counts(rows, column))


def _counts_up(rows: Sequence[Cells], column: int) -> bool:
    """Whether a column's numbers nearly always rise by one, or start again."""
    if not all(_WORD_ID.fullmatch(row[column].strip()) for row in rows):
        return False
    numbers = [int(row[column]) for row in rows if row[column].strip().isdigit()]
    steps = [after - before for before, after in pairwise(numbers) if after > 1]
    is_varied = len(set(numbers)) >= min(2, len(rows))
    return is_varied and 10 * steps.count(1) >= 9 * len(steps)


def _mostly_repeats(rows: Sequence[Cells], column: int) -> bool:
    """Whether a column is mostly empty or repeats the row above, as a sentence's id does."""
    cells = [row[column] for row in rows]
    repeats = sum(not after or after == before for before, after in pairwise(cells))
    return len(cells) > 2 and 2 * repeats > len(cells)
