"""A text and character spans to a sentence."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from demoner.corpus.readers.context import Reading, quoted
from demoner.corpus.sentence import UNSPACED, Offsets, Sentence, Span
from demoner.corpus.words import WordStyle

_INSIDE_WORD = re.compile(rf"[^\W\d_{UNSPACED}]{{2}}")


@dataclass(frozen=True)
class Marked:
    """A span as a file gives it. `mention` is the file's own copy of its text, if it has one."""

    start: int
    end: int
    label: str
    mention: str | None = None
    place: str = ""


def flatten(spans: Sequence[Marked], reading: Reading) -> list[Marked]:
    """Of spans that overlap, keep the longest, which is the outermost of nested ones."""
    kept: list[Marked] = []
    for span in sorted(spans, key=lambda span: (span.start - span.end, span.start)):
        index = bisect_right(kept, span.start, key=lambda other: other.end)
        if index == len(kept) or span.end <= kept[index].start:
            kept.insert(index, span)
        elif kept[index].start <= span.start and span.end <= kept[index].end:
            reading.count("nested or repeated entities dropped", span.place)
        else:
            reading.count("overlapping entities dropped", span.place)
    return kept


def _conventions(text: str) -> Iterator[tuple[str, Callable[[Marked], Marked]]]:
    """The ways in which tools count, each with what its repair is called."""

    def counting(widths: Iterator[int]) -> Callable[[Marked], Marked]:
        edges = [0, *accumulate(widths)]
        return lambda span: replace(
            span, start=bisect_left(edges, span.start), end=bisect_left(edges, span.end)
        )

    yield "", lambda span: span
    yield "", lambda span: replace(span, end=span.end + 1)
    yield "UTF-16 units", counting(1 + (ord(character) > 0xFFFF) for character in text)
    yield "text without CRs", counting(int(character != "\r") for character in text)
    yield "bytes", counting(len(character.encode(errors="replace")) for character in text)


def _squeezed(text: str) -> str:
    return re.sub(r"\s|\\n", "", text)  # Label Studio stores a mention's line break as "\n".


def _settle(text: str, spans: Sequence[Marked], reading: Reading) -> list[Marked]:
    """Find the unit of the offsets: the one under which every stored mention matches the text."""

    def is_wrong(span: Marked) -> bool:
        found = text[max(span.start, 0) : span.end]
        return span.mention is not None and (
            span.end > len(text) or _squeezed(found) != _squeezed(span.mention)
        )

    for name, convert in _conventions(text):
        moved = [convert(span) for span in spans]
        if not any(map(is_wrong, moved)):
            for old, new in zip(spans, moved, strict=True):
                if name and old != new:
                    reading.count(f"offsets repaired that counted {name}", old.place)
            return moved
    span = next(filter(is_wrong, spans))
    _check_bounds(text, span, reading)
    raise reading.error(
        span.place,
        f"offsets {span.start} to {span.end} hold {quoted(text[span.start : span.end])}, "
        f"but the mention is {quoted(span.mention)}",
    )


def _check_bounds(text: str, span: Marked, reading: Reading) -> None:
    if span.end > len(text):
        cause = f"an entity's end {span.end} is past the text ({len(text)} characters)"
        raise reading.error(span.place, cause)
    if not 0 <= span.start <= span.end:
        raise reading.error(span.place, f"an entity cannot run from {span.start} to {span.end}")


def _trimmed(
    text: str, spans: Sequence[Marked], words: Sequence[Offsets], reading: Reading
) -> Iterator[Marked]:
    starts, ends = {word[0] for word in words}, {word[1] for word in words}
    for span in spans:
        _check_bounds(text, span, reading)
        mention = text[span.start : span.end]
        start = span.start + len(mention) - len(mention.lstrip())
        end = span.start + len(mention.rstrip())
        if mention and span.start in starts and span.end in ends:
            yield span  # Made of the file's own words, even if those are spaces.
        elif start >= end:
            reading.count("empty entities dropped", span.place)
        else:
            if (start, end) != (span.start, span.end):
                reading.count("entities trimmed of spaces", span.place)
            yield replace(span, start=start, end=end)


def marked_sentence(
    text: str,
    spans: Sequence[Marked],
    place: str,
    reading: Reading,
    words: Sequence[Offsets] | None = None,
) -> Sentence:
    """Words are cut where an entity starts or ends inside one."""
    reading.check_size(place, len(text))
    kept = flatten(
        list(_trimmed(text, _settle(text, spans, reading), words or (), reading)), reading
    )
    for span in kept if words is None else ():
        # This is rare in good data, and often means that the offsets no longer fit their text.
        if any(edge and _INSIDE_WORD.match(text, edge - 1) for edge in (span.start, span.end)):
            reading.count("entities that start or end inside a word", span.place)
    edges = sorted({edge for span in kept for edge in (span.start, span.end)})
    offsets: list[Offsets] = []
    for start, end in WordStyle().split(text) if words is None else words:
        inner = edges[bisect_right(edges, start) : bisect_left(edges, end)]
        offsets += pairwise([start, *inner, end])
    by_start = {word[0]: index for index, word in enumerate(offsets)} if kept else {}
    by_end = {word[1]: index + 1 for index, word in enumerate(offsets)} if kept else {}
    for span in kept:
        if span.start not in by_start or span.end not in by_end:
            mention = quoted(text[span.start : span.end])
            raise reading.error(span.place, f"the entity {mention} lies outside the record's words")
    found = tuple(Span(by_start[span.start], by_end[span.end], span.label) for span in kept)
    return Sentence(text, tuple(offsets), found, raw=words is None, origin=reading.at(place))
