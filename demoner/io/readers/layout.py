"""Which column of a word-a-row table holds the words, and which the tags."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from demoner.io.readers import fields
from demoner.io.readers.context import NoLabelsError, Reading
from demoner.io.readers.tags import is_integer, is_tag, tidy
from demoner.text.schemes import OUTSIDE, split_tag

Cells = Sequence[str]

_CHUNKS = {"NP", "VP", "PP", "ADVP", "ADJP", "SBAR", "PRT", "CONJP", "INTJ", "LST", "UCP"}
_KEYED_TAG = re.compile(r"(?:^|\|)(?i:name|ner?|ent|entity|tag)=([^|]+)")
_WORD_ID = re.compile(r"[0-9]{1,9}([-.][0-9]+)?")


@dataclass(frozen=True)
class Columns:
    word: int
    tag: int | None
    sentence: int | None = None
    word_id: int | None = None
    keyed: bool = False  # The tag is one of several key=value items, as in CoNLL-U's MISC.
    nested: int | None = None
    ids_are_sentences: bool = False  # A guessed column may number documents instead.
    document: int | None = None

    def tag_in(self, cells: Cells) -> str:
        cell = cells[self.tag] if self.tag is not None and self.tag < len(cells) else ""
        if self.keyed and cell:
            return match[1] if (match := _KEYED_TAG.search(cell)) else OUTSIDE
        return cell

    def sentence_in(self, cells: Cells) -> str:
        """Sentence ids may start again in each document."""
        there = [at for at in (self.document, self.sentence) if at is not None and at < len(cells)]
        return " ".join(cells[at].strip() for at in there).strip()


def _counts(rows: Sequence[Cells], column: int) -> Counter[str]:
    return Counter(row[column].strip() for row in rows if column < len(row))


def _has_keyed_tags(rows: Sequence[Cells], column: int) -> bool:
    return any(map(_KEYED_TAG.search, _counts(rows, column)))


def _is_word_id(rows: Sequence[Cells], column: int) -> bool:
    cells = [row[column].strip() for row in rows]
    if not all(map(_WORD_ID.fullmatch, cells)):
        return False
    numbers = [int(cell) for cell in cells if cell.isdigit()]
    steps = [after - before for before, after in pairwise(numbers) if after > 1]
    return 10 * steps.count(1) >= 9 * len(steps) and len(set(numbers)) >= min(2, len(rows))


def _is_steady(rows: Sequence[Cells], column: int) -> bool:
    """Whether a column mostly repeats the row above, as a sentence's or document's id does."""
    cells = [row[column] for row in rows]
    repeats = sum(not after or after == before for before, after in pairwise(cells))
    return len(cells) > 2 and 2 * repeats > len(cells)


def tag_columns(rows: Sequence[Cells], width: int) -> list[int]:
    """The columns that hold tags, judged over the whole file, since O is also a word."""
    found: list[int] = []
    chunks: list[int] = []
    bare: list[int] = []
    for column in range(width):
        counts = _counts(rows, column)
        filled = {cell: count for cell, count in counts.items() if cell not in ("_", "-", "0")}
        tags: Counter[str] = Counter()
        for cell, count in filled.items():
            if not cell[1:2].isalpha() or cell[-2] in "-_":  # Most words cannot be tags.
                tags[tidy(cell)] += count * is_tag(tidy(cell))
        types = [split_tag(tag)[1] for tag in tags.elements() if tag != OUTSIDE]
        if (types or OUTSIDE in counts) and tags.total() >= 0.8 * sum(filled.values()):
            is_chunks = 2 * sum(label in _CHUNKS for label in types) > len(types)
            (chunks if is_chunks else found).append(column)
        elif counts[OUTSIDE] >= max(1, 0.2 * len(rows)):
            bare.append(column)
    return found or bare or chunks


def _named(column: str | int, header: Cells, width: int, reading: Reading) -> int:
    names = [fields.plain(name) for name in header]
    if fields.plain(column) in names:
        return names.index(fields.plain(column))
    if str(column).isdecimal() and 0 < int(column) <= width:
        return int(column) - 1
    known = f"the columns are {', '.join(header)}" if header else f"there are {width}"
    raise reading.error("", f"there is no column {column!r}; {known}")


def find_columns(rows: Sequence[Cells], header: Cells, place: str, reading: Reading) -> Columns:
    """`rows` are all of the table's usual width."""
    width = len(rows[0])

    def by_header(known: Sequence[str], *taken: int | None) -> int | None:
        found = [header.index(name) for name in fields.matching(header[:width], known)]
        return next((column for column in found if column not in taken), None)

    given = [_named(name, header, width, reading) for name in reading.settings.columns or []]
    word, tag, sentence = (*given, None, None, None)[:3]
    word_id = 0 if width > 1 and word != 0 and _is_word_id(rows, 0) else None
    nested = None
    if word is None:
        word = by_header([name for name in fields.WORDS if name != "sentence"])
    if tag is None:
        tag = by_header(fields.PREDICTED, word) if reading.role == "predictions" else None
    if tag is None:
        tag = by_header(fields.TAGS, word)
    if tag is None:
        tag, nested = _choose_tags(rows, word, word_id, place, reading)
    if sentence is None:
        sentence = by_header(fields.SENTENCE_ID, word, tag)
    is_named = sentence is not None
    free = [column for column in range(width) if column not in (tag, nested, sentence, word)]
    if word is None:
        varied = [c for c in free if not _is_word_id(rows, c) and not _is_steady(rows, c)]
        if not (varied or free):
            raise reading.error(place, "there are tags but no words")
        word = (varied or [c for c in free if c != word_id] or free)[0]
    if sentence is None:
        before = [c for c in free if c < word or fields.matching(header[c : c + 1], ["id"])]
        sentence = next((c for c in reversed(before) if _is_steady(rows, c)), None)
    document = by_header(fields.DOCUMENT_ID, word, tag, sentence) if is_named else None
    keyed = tag is not None and _has_keyed_tags(rows, tag)
    word_id = None if word_id in (word, sentence) else word_id
    return Columns(word, tag, sentence, word_id, keyed, nested, is_named, document)


def _is_nested(rows: Sequence[Cells], found: list[int], word_id: int | None) -> bool:
    """GermEval's second tags seldom repeat its first, as predictions repeat the gold ones."""
    if word_id is None or found != [2, 3]:
        return False
    inner = [row for row in rows if tidy(row[3]) != OUTSIDE]
    return 2 * sum(row[2] == row[3] for row in inner) <= len(inner)


def _choose_tags(
    rows: Sequence[Cells], word: int | None, word_id: int | None, place: str, reading: Reading
) -> tuple[int | None, int | None]:
    """The column of tags, and that of nested tags."""
    width = len(rows[0])
    if width > 1 and _has_keyed_tags(rows, width - 1):
        return width - 1, None
    found = [column for column in tag_columns(rows, width) if column != word and width > 1]
    if reading.role == "predictions" and len(found) > 1 and not _is_nested(rows, found, word_id):
        last = found[-1]
        reading.count(
            f"several columns hold tags; read the last ({last + 1}) as predicted", times=0
        )
        return last, None
    with_entities = {
        tuple(row[column] for row in rows): column
        for column in reversed(found)
        if any(tidy(row[column]) != OUTSIDE for row in rows)
    }
    choices = sorted(with_entities.values()) or found[-1:]
    if len(choices) == 1 or (choices and not reading.labelled):
        return choices[0], None
    if word_id is not None and choices == [2, 3]:  # GermEval: id, word, outer tag, nested tag.
        return 2, 3
    if choices:
        numbers = " and ".join(str(column + 1) for column in choices)
        raise reading.error(
            place,
            f"columns {numbers} hold different tags; say which to read, as in "
            f"--columns {2 if word_id == 0 else 1},{choices[-1] + 1}",
        )
    if width > 1 and all(is_integer(row[-1]) for row in rows):
        return width - 1, None
    if reading.labelled:
        raise reading.error(
            place,
            "no column holds tags like O or B-PER; give labelled data, "
            "or name the columns with --columns WORD,TAG",
            NoLabelsError,
        )
    return None, None
