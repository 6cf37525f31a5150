"""Documents to sentences, without cutting an entity or a word."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace

import sentencex

from demoner.corpus.sentence import Sentence, Span
from demoner.corpus.words import WordStyle

# The splitter's time can grow with the square of its input, so it gets a little at a time.
_CHUNK = 2_000
_LONGEST_SENTENCE = 400
_SHORT_LINE = 60
_LINE_BREAK = re.compile(r"(?:\r\n|[\n\r\f\u2028\u2029])\s*")
_UNSAFE = re.compile(r"[\s\ud800-\udfff]")

# A record's index, where the sentence starts in that record's text, and the sentence.
InputSentence = tuple[int, int, Sentence]


def _paragraphs(text: str) -> Iterator[tuple[int, int]]:
    """A blank line ends one, and so does a short line, unless the next starts in lower case."""
    start = line_start = 0
    for match in _LINE_BREAK.finditer(text):
        is_blank = len(f"{match[0]}.".splitlines()) > 2
        is_short = match.start() - line_start < _SHORT_LINE
        if is_blank or (is_short and not text[match.end() : match.end() + 1].islower()):
            yield start, match.end()
            start = match.end()
        line_start = match.end()
    yield start, len(text)


def _sentence_ends(text: str) -> Iterator[int]:
    for start, end in _paragraphs(text):
        while start < end:
            chunk = _UNSAFE.sub(" ", text[start : min(end, start + _CHUNK)])
            ends = [item["end_index"] for item in sentencex.get_sentence_boundaries("en", chunk)]
            yield from (start + at for at in ends[:-1])
            if start + _CHUNK >= end:
                break
            # The last sentence may go on past the chunk, so it is read again.
            start += ends[-2] if len(ends) > 1 else _CHUNK
        yield end


def _part(record: Sentence, first: int, last: int) -> tuple[int, Sentence]:
    start, end = record.offsets[first][0], record.offsets[last - 1][1]
    lower, upper = (bisect_left(record.spans, at, key=lambda s: s.start) for at in (first, last))
    return start, replace(
        record,
        text=record.text[start:end],
        offsets=tuple((left - start, right - start) for left, right in record.offsets[first:last]),
        spans=tuple(
            Span(s.start - first, s.end - first, s.label) for s in record.spans[lower:upper]
        ),
    )


def _past_entity(record: Sentence, word: int) -> int:
    """`word`, or the end of the entity that a cut before it would divide."""
    before = bisect_left(record.spans, word, key=lambda span: span.start)
    return max(word, record.spans[before - 1].end) if before else word


def _parts(record: Sentence, cuts: Iterable[int]) -> Iterator[tuple[int, Sentence]]:
    first = 0
    for cut in cuts:
        if _past_entity(record, cut) != cut:
            continue
        while first < cut:
            last = _past_entity(record, min(cut, first + _LONGEST_SENTENCE))
            yield _part(record, first, last)
            first = last


def sentences_of(record: Sentence) -> Iterator[tuple[int, Sentence]]:
    """Each sentence of a record, with its place in the record's text.

    A record that came with words is one sentence, however long.
    """
    if record.raw:
        ends = _sentence_ends(record.text)
        cuts = (bisect_right(record.offsets, end - 1, key=lambda word: word[0]) for end in ends)
        yield from _parts(record, cuts)
    elif record.offsets:
        yield 0, record


def split_documents(records: Iterable[Sentence]) -> list[Sentence]:
    return [sentence for record in records for _, sentence in sentences_of(record)]


def training_sentences(records: Iterable[Sentence]) -> list[Sentence]:
    """Very long sentences are divided, since training holds a sentence's activations at once."""
    return [
        part
        for sentence in split_documents(records)
        for _, part in _parts(sentence, [len(sentence.offsets)])
    ]


def input_sentences(records: Iterable[Sentence], style: WordStyle) -> Iterator[InputSentence]:
    for index, record in enumerate(records):
        yield from ((index, *part) for part in sentences_of(as_input(record, style)))


def as_input(record: Sentence, style: WordStyle) -> Sentence:
    """Split raw text anew. Its words were cut at the gold entities, which would give those away."""
    if not record.raw:
        return record
    return Sentence(record.text, tuple(style.split(record.text)), raw=True)
