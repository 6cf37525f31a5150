"""Documents to sentences, without cutting an entity or a word."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace

import sentencex

from demoner.text.sentence import Sentence, Span, is_spelled_out
from demoner.text.stops import rules_at
from demoner.text.words import WordStyle

# The splitter's time can grow with the square of its input, so it gets a little at a time.
_CHUNK = 2_000
_LONGEST_SENTENCE = 400
_SHORT_LINE = 60
_LINE_BREAK = re.compile(r"(?:\r\n|[\n\r\f\u2028\u2029])\s*")
_DEFAULT_STYLE = WordStyle()
# The splitter would end a sentence at a line break, and cannot take a lone surrogate.
_READ_AS_SPACE = re.compile(r"[\s\ud800-\udfff]")

# A record's index, where the sentence starts in that record's text, and the sentence.
InputSentence = tuple[int, int, Sentence]


def sentences_of(
    record: Sentence, style: WordStyle = _DEFAULT_STYLE
) -> Iterator[tuple[int, Sentence]]:
    """Each sentence of a record, with its place in the record's text.

    A record that came with words is one sentence, however long.
    """
    if record.raw:
        cuts = (_words_before(record, end) for end in sentence_ends(record.text, style))
        yield from _parts(record, cuts)
    elif record.offsets:
        yield 0, record


def split_documents(
    records: Iterable[Sentence], style: WordStyle = _DEFAULT_STYLE
) -> list[Sentence]:
    return [sentence for record in records for _, sentence in sentences_of(record, style)]


def training_sentences(
    records: Iterable[Sentence], style: WordStyle = _DEFAULT_STYLE
) -> list[Sentence]:
    """Very long sentences are divided, since training holds a sentence's activations at once."""
    found = []
    for record in records:
        if _needs_new_words(record, style):
            record = record.with_words(style.split(record.text))
        for _, sentence in sentences_of(record, style):
            found += [part for _, part in _parts(sentence, [len(sentence.offsets)])]
    return found


def input_sentences(records: Iterable[Sentence], style: WordStyle) -> Iterator[InputSentence]:
    for index, record in enumerate(records):
        for start, sentence in sentences_of(as_input(record, style), style):
            yield index, start, sentence


def as_input(record: Sentence, style: WordStyle) -> Sentence:
    """Split raw text anew. Its words were cut at the gold entities, which would give those away."""
    if not _needs_new_words(record, style):
        return record
    return Sentence(record.text, tuple(style.split(record.text)), raw=record.raw)


def sentence_ends(text: str, style: WordStyle) -> Iterator[int]:
    for start, end in _paragraphs(text):
        while start < end:
            chunk = _READ_AS_SPACE.sub(" ", text[start : min(end, start + _CHUNK)])
            boundaries = sentencex.get_sentence_boundaries(style.language, chunk)
            # The last sentence may go on past the chunk, so it is read again with the next.
            ends = [boundary["end_index"] for boundary in boundaries[:-1]]
            for at in ends:
                if not style.no_stops or set(style.no_stops).isdisjoint(rules_at(chunk, at)):
                    yield start + at
            if start + _CHUNK >= end:
                break
            start += ends[-1] if ends else _CHUNK
        yield end


def _needs_new_words(record: Sentence, style: WordStyle) -> bool:
    """Text that came a character at a time is split like raw text, with no words for its spaces."""
    return record.raw or (bool(style.inner_cuts) and is_spelled_out(record.words))


def _paragraphs(text: str) -> Iterator[tuple[int, int]]:
    start = line_start = 0
    for match in _LINE_BREAK.finditer(text):
        has_blank_line = len(f"{match[0]}.".splitlines()) > 2
        line = text[line_start : match.start()]
        next_character = text[match.end() : match.end() + 1]
        if has_blank_line or not _is_wrapped(line, next_character):
            yield start, match.end()
            start = match.end()
        line_start = match.end()
    yield start, len(text)


def _is_wrapped(line: str, next_character: str) -> bool:
    """Whether a line is prose that goes on in the next, and not a title or an item of a list."""
    if len(line) >= _SHORT_LINE or next_character.islower():
        return True
    words = line.split()
    in_lower_case = sum(word[0].islower() for word in words)
    if len(words) < 4 or 2 * in_lower_case < len(words):
        return False
    last_character = words[-1][-1]
    return next_character.isalpha() and (last_character.isalpha() or last_character == ",")


def _words_before(record: Sentence, position: int) -> int:
    return bisect_right(record.offsets, position - 1, key=lambda word: word[0])


def _parts(record: Sentence, cuts: Iterable[int]) -> Iterator[tuple[int, Sentence]]:
    """The record, cut before each of the words `cuts` that is not inside an entity."""
    first = 0
    for cut in cuts:
        if _past_entities(record, cut) != cut:
            continue
        while first < cut:
            last = _past_entities(record, min(cut, first + _LONGEST_SENTENCE))
            yield _part(record, first, last)
            first = last


def _past_entities(record: Sentence, word: int) -> int:
    """The first word from `word` on before which a cut divides no entity."""
    while True:
        spans_before = bisect_left(record.spans, word, key=lambda span: span.start)
        end = max(word, record.spans[spans_before - 1].end) if spans_before else word
        if record.inner and end < len(record.offsets):
            position = record.offsets[end][0]
            if any(entity.start < position < entity.end for entity in record.inner):
                end += 1
        if end == word:
            return word
        word = end


def _part(record: Sentence, first: int, last: int) -> tuple[int, Sentence]:
    """The words `first` up to `last` as a sentence, and where it starts in the record's text."""
    start, end = record.offsets[first][0], record.offsets[last - 1][1]
    first_span = bisect_left(record.spans, first, key=lambda span: span.start)
    last_span = bisect_left(record.spans, last, key=lambda span: span.start)
    offsets = tuple((left - start, right - start) for left, right in record.offsets[first:last])
    spans = tuple(
        Span(span.start - first, span.end - first, span.label)
        for span in record.spans[first_span:last_span]
    )
    inner = tuple(
        replace(entity, start=entity.start - start, end=entity.end - start)
        for entity in record.inner
        if start <= entity.start and entity.end <= end
    )
    text = record.text[start:end]
    return start, replace(record, text=text, offsets=offsets, spans=spans, inner=inner)
