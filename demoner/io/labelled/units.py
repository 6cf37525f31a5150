"""Finding what a file's offsets count, and turning them into characters."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate

import regex

from demoner.io.labelled.drafts import Annotation, Draft
from demoner.io.reading import Reading, quoted
from demoner.text.words import WordStyle

_INSIDE_WORD = regex.compile(r"\p{LC}\p{Ll}")
_UNITS = ("characters", "inclusive", "utf-16", "bytes", "words", "inclusive-words")
# How many of a unit one character takes.
_WIDTHS: dict[str, Callable[[str], int]] = {
    "utf-16": lambda character: 2 if ord(character) > 0xFFFF else 1,
    "text without CRs": lambda character: 0 if character == "\r" else 1,
    "bytes": lambda character: len(character.encode(errors="replace")),
}


def is_on_word_edges(text: str, annotation: Annotation) -> bool:
    """Only cased letters count as a word's inside, as Korean entities often end within words."""
    found = text[max(annotation.start, 0) : annotation.end]
    if annotation.end > len(text) or not found or found != found.strip():
        return False
    edges = (annotation.start, annotation.end)
    return not any(edge > 0 and _INSIDE_WORD.match(text, edge - 1) for edge in edges)


def check_bounds(text: str, annotation: Annotation, reading: Reading) -> None:
    start, end = annotation.start, annotation.end
    if end > len(text):
        cause = f"an entity's end {end} is past the text ({len(text)} characters)"
        raise reading.error(annotation.place, cause)
    if not 0 <= start <= end:
        raise reading.error(annotation.place, f"an entity cannot run from {start} to {end}")


def settle_units(drafts: Sequence[Draft], reading: Reading) -> None:
    """Turn a whole file's offsets into characters, by the unit that puts most on word edges."""
    by_units: dict[tuple[str, ...], list[Draft]] = {}
    for draft in drafts:
        if draft.units and draft.annotations:
            by_units.setdefault(draft.units, []).append(draft)
    for units, group in by_units.items():
        unit: str | None = reading.settings.offsets
        if unit is None:
            unit = _best_unit(units, group)
            _refuse_if_most_miss(unit, group, reading)
        for draft in group:
            _convert(draft, unit, reading)


def matched_to_mentions(draft: Draft, reading: Reading) -> list[Annotation]:
    """One record's annotations, in the unit under which every stored mention matches the text."""
    text = draft.text

    def is_wrong(annotation: Annotation) -> bool:
        if annotation.mention is None:
            return False
        return annotation.end > len(text) or not _fits(text, annotation)

    for unit in ("characters", "inclusive", *_WIDTHS):
        converted = _in_characters(draft, unit)
        if any(is_wrong(annotation) for annotation in converted):
            continue
        for old, new in zip(draft.annotations, converted, strict=True):
            if unit in _WIDTHS and old != new:
                name = unit.replace("utf-16", "UTF-16 units")
                reading.count(f"offsets repaired that counted {name}", old.place)
        return converted
    if all(_was_widened(text, annotation) for annotation in draft.annotations):
        return draft.annotations
    wrong = next(filter(is_wrong, draft.annotations))
    check_bounds(text, wrong, reading)
    raise reading.error(
        wrong.place,
        f"offsets {wrong.start} to {wrong.end} hold {quoted(text[wrong.start : wrong.end])}, "
        f"but the mention is {quoted(wrong.mention)}",
    )


def _in_characters(draft: Draft, unit: str) -> list[Annotation]:
    """The annotations, supposing that they count `unit`. One past the end stays past it."""
    if unit == "characters":
        return draft.annotations
    edges = [(annotation.start, annotation.end) for annotation in draft.annotations]
    if "inclusive" in unit:
        edges = [(start, end + 1) for start, end in edges]
    if "words" in unit:
        words = draft.words or WordStyle().split(draft.text)
        starts = {index: start for index, (start, _) in enumerate(words)}
        ends = {index + 1: end for index, (_, end) in enumerate(words)}
        past = len(draft.text) + 1
        edges = [(starts.get(start, past), ends.get(end, past)) for start, end in edges]
    elif unit in _WIDTHS:
        sums = [0, *accumulate(map(_WIDTHS[unit], draft.text))]
        edges = [(bisect_left(sums, start), bisect_left(sums, end)) for start, end in edges]
    return [
        replace(annotation, start=start, end=end)
        for annotation, (start, end) in zip(draft.annotations, edges, strict=True)
    ]


def _fits(text: str, annotation: Annotation) -> bool:
    if annotation.mention is None:
        return is_on_word_edges(text, annotation)
    found = text[max(annotation.start, 0) : annotation.end]
    return _without_spaces(found) == _without_spaces(annotation.mention)


def _without_spaces(text: str) -> str:
    return re.sub(r"\s|\\n", "", text)  # Label Studio stores a mention's line break as "\n".


def _was_widened(text: str, annotation: Annotation) -> bool:
    """Label Studio may widen a span to whole words, yet store only what was dragged over."""
    found = text[annotation.start : annotation.end]
    return is_on_word_edges(text, annotation) and (annotation.mention or "") in found


def _count_fitting(unit: str, drafts: Sequence[Draft]) -> int:
    return sum(_fits(draft.text, item) for draft in drafts for item in _in_characters(draft, unit))


def _best_unit(units: Sequence[str], drafts: Sequence[Draft]) -> str:
    return max(units, key=lambda unit: _count_fitting(unit, drafts))


def _has_mentions(draft: Draft) -> bool:
    return draft.annotations[0].mention is not None


def _refuse_if_most_miss(unit: str, drafts: Sequence[Draft], reading: Reading) -> None:
    """Records with stored mentions are left to `matched_to_mentions`, which is surer."""
    drafts = [draft for draft in drafts if not _has_mentions(draft)]
    total = sum(len(draft.annotations) for draft in drafts)
    missing = total - _count_fitting(unit, drafts)
    if total < 2 or 2 * missing <= total:
        return
    best = _best_unit(_UNITS, drafts)
    if 10 * _count_fitting(best, drafts) >= 9 * total:
        advice = f"if they are counted so, give --offsets {best}"
    elif total > 2:
        advice = f"if they are right all the same, give --offsets {unit}"
    else:
        return
    cause = f"{missing} of the {total} entities miss the edges of words; {advice}"
    raise reading.error(drafts[0].place, cause)


def _convert(draft: Draft, unit: str, reading: Reading) -> None:
    if unit == "utf-16" and _has_mentions(draft):
        return  # `matched_to_mentions` converts and counts these.
    converted = _in_characters(draft, unit)
    if "words" in unit and any(annotation.end > len(draft.text) for annotation in converted):
        cause = f"an entity's words are not among the {len(draft.words or ())} tokens"
        raise reading.error(draft.place, cause)
    if unit == "utf-16" and converted != draft.annotations:
        reading.count("records whose offsets counted UTF-16 units", draft.place)
    draft.annotations = converted
