"""The records that the rest of the package speaks in."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

from demoner.errors import DemonerError

# Han and kana: scripts that are written without spaces and tagged by character.
UNSPACED = "\u2e80-\u2fdf\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_UNSPACED = re.compile(f"[{UNSPACED}]")

Offsets = tuple[int, int]


@dataclass(frozen=True, order=True, slots=True)
class Span:
    """The words `start` up to, but not including, `end`."""

    start: int
    end: int
    label: str


@dataclass(frozen=True, slots=True)
class Entity:
    """A mention: `start` and `end` are code points into the text, `end` exclusive."""

    start: int
    end: int
    text: str
    label: str
    score: float | None = None


@dataclass(frozen=True)
class Sentence:
    """A text, its words and its flat, ordered spans.

    A `raw` one came without words: they are our own guess, and it may be a whole document.
    `inner` has the entities of its file that flat spans cannot hold: those inside or across a
    longer one. Scores count them, and training does not.
    """

    text: str
    offsets: tuple[Offsets, ...]
    spans: tuple[Span, ...] = ()
    raw: bool = False
    origin: str = field(default="", compare=False, repr=False)
    extra: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    inner: tuple[Entity, ...] = field(default=(), compare=False, repr=False)

    def __post_init__(self) -> None:
        previous_end = 0
        for span in self.spans:
            if not previous_end <= span.start < span.end <= len(self.offsets):
                raise DemonerError(f"{span} overlaps another or lies outside the sentence")
            previous_end = span.end

    @classmethod
    def from_words(
        cls, words: Sequence[str], spans: Iterable[Span] = (), **fields: Any
    ) -> "Sentence":
        """Join the words by a space, or by nothing in Chinese and where they are all characters."""
        pieces = []
        offsets = []
        end = 0
        for gap, word in zip(_gaps_before(words), words, strict=True):
            pieces += [gap, word]
            start = end + len(gap)
            end = start + len(word)
            offsets.append((start, end))
        return cls("".join(pieces), tuple(offsets), tuple(sorted(spans)), **fields)

    @cached_property
    def words(self) -> tuple[str, ...]:
        return tuple(self.text[start:end] for start, end in self.offsets)

    @cached_property
    def key(self) -> str:
        """Equal for the same sentence."""
        return text_key(self.text)

    def mention(self, span: Span) -> tuple[str, ...]:
        return self.words[span.start : span.end]

    def with_words(self, words: Iterable[Offsets]) -> "Sentence":
        """The same text and entities over other words, which are cut at the entities' edges."""
        visible = [entity for entity in self.entities if entity.text.strip()]
        offsets, spans = _spans_over(words, visible)
        return replace(self, offsets=offsets, spans=spans)

    def with_entities(self, entities: Iterable[Entity]) -> "Sentence":
        """The same text with other entities, which may overlap. The outermost become its spans."""
        distinct = list(dict.fromkeys(entities))
        outer = outermost(distinct)
        inner = sorted(set(distinct) - set(outer), key=_reading_order)
        offsets, spans = _spans_over(self.offsets, outer)
        return replace(self, offsets=offsets, spans=spans, inner=tuple(inner))

    def holds(self, entity: Entity) -> bool:
        """Whether the first and last character of an entity both lie in words."""
        for position in (entity.start, entity.end - 1):
            index = bisect_right(self.offsets, position, key=lambda word: word[0]) - 1
            if index < 0 or position >= self.offsets[index][1]:
                return False
        return True

    def entity(self, span: Span, score: float | None = None, shift: int = 0) -> Entity:
        """A span as an entity. `shift` is where this sentence starts in its document."""
        start, end = self.offsets[span.start][0], self.offsets[span.end - 1][1]
        return Entity(start + shift, end + shift, self.text[start:end], span.label, score)

    @property
    def entities(self) -> list[Entity]:
        """The flat, outermost entities."""
        return [self.entity(span) for span in self.spans]

    @property
    def all_entities(self) -> list[Entity]:
        """Every entity once, nested and overlapping ones too, in the order of the text."""
        return sorted({*self.entities, *self.inner}, key=_reading_order)


def _reading_order(entity: Entity) -> tuple[int, int, str]:
    return entity.start, -entity.end, entity.label


def outermost(entities: Iterable[Entity]) -> list[Entity]:
    """A flat layer in the order of the text. Of two that overlap, the longer or earlier stays."""
    longest_first = sorted(entities, key=lambda entity: (entity.start - entity.end, entity.start))
    kept: list[Entity] = []
    for entity in longest_first:
        index = bisect_right(kept, entity.start, key=lambda other: other.end)
        if index == len(kept) or entity.end <= kept[index].start:
            kept.insert(index, entity)
    return kept


def _spans_over(
    words: Iterable[Offsets], entities: Sequence[Entity]
) -> tuple[tuple[Offsets, ...], tuple[Span, ...]]:
    """The words, cut at the edges of the flat `entities`, and those entities as spans of them."""
    edges = sorted({edge for entity in entities for edge in (entity.start, entity.end)})
    offsets = cut_words(words, edges)
    starts = [start for start, _ in offsets]
    ends = [end for _, end in offsets]
    spans = tuple(
        Span(bisect_left(starts, entity.start), bisect_right(ends, entity.end), entity.label)
        for entity in entities
    )
    return offsets, spans


def text_key(text: str) -> str:
    """The text, whatever its spacing, letter case or Unicode form."""
    return "".join(unicodedata.normalize("NFKC", text).split()).casefold()


def is_spelled_out(words: Sequence[str]) -> bool:
    """Whether each word is one character, with spaces as words too or in a script like Korean."""
    if any(len(word) != 1 for word in words):
        return False
    return " " in words[1:-1] or any(unicodedata.category(word) == "Lo" for word in words)


def _gaps_before(words: Sequence[str]) -> list[str]:
    """What goes before each word when they are joined: a space, or nothing."""
    if not words:
        return []
    unspaced = sum(_UNSPACED.match(word) is not None for word in words)
    is_chinese = unspaced > 0 and (2 * unspaced > len(words) or max(map(len, words)) == 1)
    if not is_chinese and is_spelled_out(words):
        return [""] * len(words)
    if not unspaced:
        return ["", *[" "] * (len(words) - 1)]
    return ["", *(_gap(before, after, is_chinese) for before, after in pairwise(words))]


def _gap(before: str, after: str, is_chinese: bool) -> str:
    if is_chinese:  # Only two whole words in Latin letters still need a space.
        needs_space = len(before + after) != 2 and (before[-1:] + after[:1]).isascii()
    else:
        needs_space = not (_UNSPACED.match(before[-1:]) and _UNSPACED.match(after))
    return " " if needs_space else ""


def cut_words(words: Iterable[Offsets], edges: Sequence[int]) -> tuple[Offsets, ...]:
    """The words, each divided at those of the sorted `edges` that lie inside it."""
    if not edges:
        return tuple(words)
    pieces: list[Offsets] = []
    for start, end in words:
        inside = edges[bisect_right(edges, start) : bisect_left(edges, end)]
        pieces += pairwise([start, *inside, end])
    return tuple(pieces)


def labels_of(sentences: Iterable[Sentence]) -> list[str]:
    """The entity types, in the order first seen."""
    return list(dict.fromkeys(span.label for sentence in sentences for span in sentence.spans))
