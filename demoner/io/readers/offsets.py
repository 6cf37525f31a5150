"""A text and character spans to a sentence."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any

import regex

from demoner.io.readers.context import Reading, quoted
from demoner.text.sentence import Entity, Offsets, Sentence, Span, cut_words
from demoner.text.words import WordStyle

_INSIDE_WORD = regex.compile(r"\p{LC}\p{Ll}")
_UNITS = ("characters", "inclusive", "utf-16", "bytes", "words", "inclusive-words")
_WIDTHS: dict[str, Callable[[str], int]] = {
    "utf-16": lambda character: 1 + (ord(character) > 0xFFFF),
    "text without CRs": lambda character: character != "\r",
    "bytes": lambda character: len(character.encode(errors="replace")),
}

Words = Sequence[Offsets] | None


@dataclass(frozen=True)
class Marked:
    """A span as a file gives it. `mention` is the file's own copy of its text, if it has one."""

    start: int
    end: int
    label: str
    mention: str | None = None
    place: str = ""


@dataclass
class Draft:
    """A record whose offsets count one of `units`, or characters if there are none."""

    text: str
    words: Words
    place: str
    extra: dict[str, Any]
    spans: list[Marked] = field(default_factory=list)
    units: tuple[str, ...] = ()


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


def _in_unit(unit: str, text: str, words: Words, spans: Sequence[Marked]) -> list[Marked]:
    """The spans with offsets in characters. One that lies past the end stays past it."""
    more = int("inclusive" in unit)
    if "words" in unit:
        known = dict(enumerate(words or WordStyle().split(text)))
        past = (len(text) + 1,) * 2
        edges = [(known.get(s.start, past)[0], known.get(s.end + more - 1, past)[1]) for s in spans]
    elif unit in _WIDTHS:
        sums = [0, *accumulate(map(_WIDTHS[unit], text))]
        edges = [(bisect_left(sums, s.start), bisect_left(sums, s.end)) for s in spans]
    else:
        edges = [(span.start, span.end + more) for span in spans]
    return [replace(span, start=a, end=b) for span, (a, b) in zip(spans, edges, strict=True)]


def _is_on_edges(text: str, span: Marked) -> bool:
    """Scripts without letter case, such as Korean, often have entities that end inside words."""
    found = text[max(span.start, 0) : span.end]
    is_inside = any(
        edge > 0 and _INSIDE_WORD.match(text, edge - 1) for edge in (span.start, span.end)
    )
    return span.end <= len(text) and found == found.strip() != "" and not is_inside


def _fits(text: str, span: Marked) -> bool:
    found, mention = _squeezed(text[max(span.start, 0) : span.end]), span.mention
    return _is_on_edges(text, span) if mention is None else found == _squeezed(mention)


def settle_units(drafts: Sequence[Draft], reading: Reading) -> None:
    """Turn a whole file's offsets into characters, by the unit that puts most on word edges."""

    def fitting(unit: str, own: Sequence[Draft]) -> int:
        return sum(_fits(d.text, s) for d in own for s in _in_unit(unit, d.text, d.words, d.spans))

    for units in dict.fromkeys(draft.units for draft in drafts if draft.units):
        own = [draft for draft in drafts if draft.units == units and draft.spans]
        unit: str = str(reading.settings.offsets or "") or max(
            units, key=lambda unit: fitting(unit, own)
        )
        bare = [draft for draft in own if draft.spans[0].mention is None]
        total, fit = sum(len(draft.spans) for draft in bare), fitting(unit, bare)
        if 2 * fit < total and not reading.settings.offsets:
            best = max(_UNITS, key=lambda other: fitting(other, bare))
            is_better = 10 * fitting(best, bare) >= 9 * total
            advice = f"counted so, give --offsets {best}"
            advice = advice if is_better else f"right all the same, give --offsets {unit}"
            if total >= 3 or is_better and total > 1:
                raise reading.error(
                    bare[0].place,
                    f"{total - fit} of the {total} entities miss the edges of words; if they are "
                    f"{advice}",
                )
        for draft in own:
            moved = _in_unit(unit, draft.text, draft.words, draft.spans)
            if "words" in unit and any(span.end > len(draft.text) for span in moved):
                cause = f"an entity's words are not among the {len(draft.words or ())} tokens"
                raise reading.error(draft.place, cause)
            if unit != "utf-16" or draft.spans[0].mention is None:  # `_settle` does the others.
                if unit == "utf-16" and moved != draft.spans:
                    reading.count("records whose offsets counted UTF-16 units", draft.place)
                draft.spans = moved


def _squeezed(text: str) -> str:
    return re.sub(r"\s|\\n", "", text)  # Label Studio stores a mention's line break as "\n".


def _settle(text: str, spans: Sequence[Marked], reading: Reading) -> list[Marked]:
    """Find the unit of the offsets: the one under which every stored mention matches the text."""

    def is_wrong(span: Marked) -> bool:
        return span.mention is not None and (span.end > len(text) or not _fits(text, span))

    for unit in ("characters", "inclusive", *_WIDTHS):
        if not any(map(is_wrong, moved := _in_unit(unit, text, None, spans))):
            for old, new in zip(spans, moved, strict=True):
                if unit in _WIDTHS and old != new:
                    name = unit.replace("utf-16", "UTF-16 units")
                    reading.count(f"offsets repaired that counted {name}", old.place)
            return moved
    # Label Studio may widen a span to whole words, yet store only what was dragged over.
    if all(_is_on_edges(text, s) and (s.mention or "") in text[s.start : s.end] for s in spans):
        return list(spans)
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
    text: str, spans: Sequence[Marked], place: str, reading: Reading, words: Words = None
) -> Sentence:
    """Words are cut where an entity starts or ends inside one."""
    reading.check_size(place, len(text))
    settled = _settle(text, spans, reading)
    trimmed = list(_trimmed(text, settled, words or (), reading))
    kept = flatten(trimmed, reading)
    for span in kept if words is None else ():
        # This is rare in good data, and often means that the offsets no longer fit their text.
        if not _is_on_edges(text, span):
            reading.count("entities that start or end inside a word", span.place)
    edges = sorted({edge for span in kept for edge in (span.start, span.end)})
    offsets = cut_words(WordStyle().split(text) if words is None else words, edges)
    by_start = {word[0]: index for index, word in enumerate(offsets)} if kept else {}
    by_end = {word[1]: index + 1 for index, word in enumerate(offsets)} if kept else {}
    for span in kept:
        if span.start not in by_start or span.end not in by_end:
            mention = quoted(text[span.start : span.end])
            raise reading.error(span.place, f"the entity {mention} lies outside the record's words")
    found = tuple(Span(by_start[span.start], by_end[span.end], span.label) for span in kept)
    flat = Sentence(text, offsets, found, raw=words is None, origin=reading.at(place))
    every = [Entity(s.start, s.end, text[s.start : s.end], s.label) for s in trimmed]
    return flat.with_entities(every) if len(every) > len(found) else flat
