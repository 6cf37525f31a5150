"""A table with a word on each row, divided into sentences."""

import re
from collections.abc import Iterator, Sequence

from demoner.io.parsing.layout import ChooseTags, find_layout
from demoner.io.parsing.tables import Row, Table
from demoner.io.parsing.tags import is_integer, is_tag
from demoner.io.reading import Reading, quoted
from demoner.text.schemes import has_prefix

_LANGUAGE_CODE = re.compile(r"[a-z][a-z-]{1,11}:")  # WikiANN puts one before every word.
_RANGE_OR_DECIMAL_ID = re.compile(r"[0-9]+[-.][0-9]+")  # In CoNLL-U such a row is no word.


class WordTable:
    """`sentences` has the rows of each sentence. The table must have a row that is not blank."""

    def __init__(self, table: Table, choose_tags: ChooseTags, reading: Reading) -> None:
        self._reading = reading
        usual = table.usual_rows()
        self.layout = find_layout([row.cells for row in usual], table.header, choose_tags, reading)
        self.usual_words = [row.cells[self.layout.word] for row in usual]
        self.usual_tags = [self.layout.tag_in(row.cells) for row in usual]
        self._known_tags = set(self.usual_tags)
        if not any(self.usual_words):
            raise reading.error(usual[0].place, "the column of words is empty")
        self._language_code = _shared_language_code(self.usual_words)
        if self._language_code:
            reading.note(f"left out {self._language_code!r} before every word")
        self.sentences = list(self._grouped([row for row in table.rows if self._is_kept(row)]))

    def checked(self, rows: Sequence[Row]) -> list[Row]:
        """One sentence's rows, each known to have the columns that are read."""
        return [self._checked(row) for row in rows]

    def words(self, rows: Sequence[Row]) -> list[str]:
        """The words of a sentence's checked rows."""
        cells = [row.cells[self.layout.word] for row in rows]
        words = [cell.removeprefix(self._language_code) or " " for cell in cells]
        self._reading.check_size(rows[0].place, sum(map(len, words)))
        if len(self.sentences) == 1 and "." in words[:-1]:
            self._reading.note("no blank row or sentence id divides it, so it is one sentence")
        return words

    def _is_kept(self, row: Row) -> bool:
        """Whether a row is a word or a blank. The word "#" differs from a comment by its tag."""
        has_word_ids = self.layout.word_id is not None
        if not row.may_be_comment:
            return not (has_word_ids and row.cells and _RANGE_OR_DECIMAL_ID.fullmatch(row.cells[0]))
        if has_word_ids or len(row.cells) != self.layout.width:
            return False
        tag = self.layout.tag_in(row.cells)
        return tag in self._known_tags or is_tag(tag)

    def _grouped(self, rows: list[Row]) -> Iterator[list[Row]]:
        """A sentence ends where its id changes, at a blank row, or where word ids start again."""
        layout = self.layout
        filled = [index for index, row in enumerate(rows) if row.cells]
        has_blanks = bool(filled) and len(filled) <= filled[-1] - filled[0]
        ids = [layout.sentence_in(row.cells) for row in rows]
        blanks_divide = not layout.ids_are_sentences or len({ids[at] for at in filled}) < 2
        sentence: list[Row] = []
        current_id = None
        for row, sentence_id in zip(rows, ids, strict=True):
            is_new = False
            if not row.cells:
                is_new = blanks_divide
            elif sentence_id:
                is_new = sentence_id != current_id
                current_id = sentence_id
            elif layout.word_id is not None and sentence and not has_blanks:
                is_new = _starts_again(sentence[-1].cells[0], row.cells[0])
            if is_new and sentence:
                yield sentence
                sentence = []
            if row.cells:
                sentence.append(row)
        if sentence:
            yield sentence

    def _checked(self, row: Row) -> Row:
        layout, reading = self.layout, self._reading
        cells, width = row.cells, layout.width
        if row.fault:
            raise reading.error(row.place, row.fault)
        if len(cells) < layout.least_width:
            cause = f"{quoted(' '.join(cells))} has no tag or no word; others have {width} columns"
            raise reading.error(row.place, cause)
        if len(cells) > width:
            tag = layout.tag_in(cells)
            is_known = tag in self._known_tags
            has_more_tags = any(is_tag(cell) for cell in cells[width:])
            if layout.tag == width - 1 and has_prefix(tag) and not is_known and not has_more_tags:
                # The name of this type holds a space, as in "B-Job Title".
                return row._replace(cells=[*cells[: width - 1], " ".join(cells[width - 1 :])])
            # A further cell usually means shifted columns. A note after a known tag is harmless.
            if has_more_tags or not is_known:
                raise reading.error(
                    row.place,
                    f"{quoted(' '.join(cells))} has {len(cells)} columns where other lines have "
                    f"{width}; if a word holds a space, separate the columns by tabs",
                )
            reading.count("rows whose further cells were left out", row.place)
        if not cells[layout.word]:
            reading.count("empty words read as a space", row.place)
        return row


def _shared_language_code(words: Sequence[str]) -> str:
    code = _LANGUAGE_CODE.match(words[0])
    if code and len(words) > 2 and all(word.startswith(code[0]) for word in words):
        return code[0]
    return ""


def _starts_again(previous_id: str, word_id: str) -> bool:
    return is_integer(previous_id) and is_integer(word_id) and float(word_id) <= float(previous_id)
