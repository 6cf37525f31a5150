"""Documents to sentences, without cutting an entity or a word."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace

import sentencex

from demoner.text.sentence import Sentence, Span, is_spelled_out
from demoner.text.words import WordStyle

# The splitter's time can grow with the square of its input, so it gets a little at a time.
_CHUNK = 2_000
_LONGEST_SENTENCE = 400
_SHORT_LINE = 60
_LINE_BREAK = re.compile(r"(?:\r\n|[\n\r\f\u2028\u2029])\s*")
_LAST_WORD = re.compile(r"\w+\W+$")
_PLAIN = WordStyle()
_UNSAFE = re.compile(r"[\s\ud800-\udfff]")

# A record's index, where the sentence starts in that record's text, and the sentence.
InputSentence = tuple[int, int, Sentence]


def _is_wrapped(line: str, following: str) -> bool:
    """Whether a line is prose that goes on in the next, and not a title or an item of a list."""
    if len(line) >= _SHORT_LINE or following.islower():
        return True
    words = line.split()
    is_prose = len(words) >= 4 and 2 * sum(word[0].islower() for word in words) >= len(words)
    return is_prose and following.isalpha() and (words[-1][-1].isalpha() or words[-1][-1] == ",")


def _paragraphs(text: str) -> Iterator[tuple[int, int]]:
    start = line_start = 0
    for match in _LINE_BREAK.finditer(text):
        is_blank = len(f"{match[0]}.".splitlines()) > 2
        line, following = text[line_start : match.start()], text[match.end() : match.end() + 1]
        if is_blank or not _is_wrapped(line, following):
            yield start, match.end()
            start = match.end()
        line_start = match.end()
    yield start, len(text)


def stop_before(text: str, end: int) -> str:
    """The word and marks that end the sentence at `end`. A number below 100 reads as 0."""
    found = _LAST_WORD.search(text[max(0, end - 40) : end])
    return re.sub(r"^\d\d?(?!\w)", "0", "".join(found[0].split())) if found else ""


def any_capitalised(stop: str) -> str:
    """The form that stands for every capitalised word before the same marks."""
    return re.sub(r"^\w+", "Aa", stop) if stop[:1].isupper() else stop


def sentence_ends(text: str, style: WordStyle) -> Iterator[int]:
    for start, end in _paragraphs(text):
        while start < end:
            chunk = _UNSAFE.sub(" ", text[start : min(end, start + _CHUNK)])
            ends = [
                s["end_index"] for s in sentencex.get_sentence_boundaries(style.language, chunk)
            ]
            for at in ends[:-1]:
                stop = stop_before(chunk, at) if style.no_stops else ""
                if not {stop, any_capitalised(stop)}.intersection(style.no_stops):
                    yield start + at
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
        inner=tuple(
            replace(entity, start=entity.start - start, end=entity.end - start)
            for entity in record.inner
            if start <= entity.start and entity.end <= end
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


def sentences_of(record: Sentence, style: WordStyle = _PLAIN) -> Iterator[tuple[int, Sentence]]:
    """Each sentence of a record, with its place in the record's text.

    A record that came with words is one sentence, however long.
    """
    if record.raw:
        ends = sentence_ends(record.text, style)
        cuts = (bisect_right(record.offsets, end - 1, key=lambda word: word[0]) for end in ends)
        yield from _parts(record, cuts)
    elif record.offsets:
        yield 0, record


def split_documents(records: Iterable[Sentence], style: WordStyle = _PLAIN) -> list[Sentence]:
    return [sentence for record in records for _, sentence in sentences_of(record, style)]


def training_sentences(records: Iterable[Sentence], style: WordStyle = _PLAIN) -> list[Sentence]:
    """Very long sentences are divided, since training holds a sentence's activations at once."""
    records = (r.with_words(style.split(r.text)) if _is_resplit(r, style) else r for r in records)
    return [
        part
        for sentence in split_documents(records, style)
        for _, part in _parts(sentence, [len(sentence.offsets)])
    ]


def input_sentences(records: Iterable[Sentence], style: WordStyle) -> Iterator[InputSentence]:
    for index, record in enumerate(records):
        yield from ((index, *part) for part in sentences_of(as_input(record, style), style))


def as_input(record: Sentence, style: WordStyle) -> Sentence:
    """Split raw text anew. Its words were cut at the gold entities, which would give those away."""
    if not _is_resplit(record, style):
        return record
    return Sentence(record.text, tuple(style.split(record.text)), raw=record.raw)


def _is_resplit(record: Sentence, style: WordStyle) -> bool:
    """Text that came a character at a time is split like raw text, with no words for its spaces."""
    return record.raw or (bool(style.inner_cuts) and is_spelled_out(record.words))
