"""Term lists as evidence. Every list follows the one rule, whatever its length.

A term changes the scores only of words that spell it. Written as it is listed, it wins. In another
letter case it may be another word, so it counts for less. Inside a longer entity it counts for
nothing, so that "Japan" does not break up "Bank of Japan".
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from demoner.evidence.base import Batch, Evidence
from demoner.model.decoding import Array
from demoner.runtime.storage import read_json, write_json
from demoner.text.schemes import OUTSIDE, tags_from_spans
from demoner.text.sentence import Sentence, Span
from demoner.text.terms import Case, Match, TermList

_FILE = "terms.json"
# Each word of a match gets this once for its place in the span, and once more for its type.
BONUS = {Case.SAME: 50.0, Case.MORE_CAPITALS: 4.0, Case.FEWER_CAPITALS: 4.0}


@dataclass(frozen=True)
class Terms(Evidence):
    lists: tuple[TermList, ...]

    files = (_FILE,)
    user_text = "a list of terms"

    def weigh(self, batch: Batch, scores: Sequence[Array]) -> list[Array]:
        matches = [_matches(sentence, self.lists) for sentence in batch.sentences]
        matched = [index for index, found in enumerate(matches) if found]
        predicted = batch.spans([scores[index] for index in matched])
        changed = list(scores)
        for index, entities in zip(matched, predicted, strict=True):
            changed[index] = scores[index].copy()
            for match in _chosen(matches[index], entities):
                _add_bonus(changed[index], batch.tags, match)
        return changed

    def save(self, folder: Path) -> None:
        write_json(folder / _FILE, {"lists": [terms.by_type for terms in self.lists]})

    @classmethod
    def load(cls, folder: Path, device: str) -> "Terms":
        stored = read_json(folder / _FILE)["lists"]
        return cls(tuple(TermList(by_type) for by_type in stored))


def listed_spans(sentence: Sentence, lists: Sequence[TermList]) -> list[Span]:
    """The entities that the lists give where there is no tagger yet."""
    chosen = _chosen(_matches(sentence, lists), entities=[])
    spans = [Span(match.start, match.end, match.labels[0]) for match in chosen]
    return [span for span in spans if span.label != OUTSIDE]


def _matches(sentence: Sentence, lists: Sequence[TermList]) -> list[Match]:
    """Those of later lists come first, and so win a tie."""
    return [match for terms in reversed(lists) for match in terms.matches(sentence)]


def _chosen(matches: Iterable[Match], entities: Sequence[Span]) -> list[Match]:
    """From left to right, the longest matches that count and do not overlap."""
    counting = [match for match in matches if _counts(match, entities)]
    counting.sort(key=lambda match: (match.start, -match.end, match.case))
    chosen: list[Match] = []
    for match in counting:
        if not chosen or chosen[-1].end <= match.start:
            chosen.append(match)
    return chosen


def _counts(match: Match, entities: Sequence[Span]) -> bool:
    """`entities` are those that the tagger finds by itself."""
    overlapping = [span for span in entities if span.start < match.end and match.start < span.end]
    for span in overlapping:
        holds_match = span.start <= match.start and match.end <= span.end
        if holds_match and span.end - span.start > match.end - match.start:
            return False
    if match.case is Case.FEWER_CAPITALS:
        # "turkey" is most often a plain word, so "Turkey" only corrects an entity found there.
        return bool(overlapping)
    return True


def _add_bonus(scores: Array, tags: Sequence[str], match: Match) -> None:
    """`scores` is (words, tags)."""
    bonus = BONUS[match.case]
    size = match.end - match.start
    prefixes = tags_from_spans([Span(0, size, "")], size)  # Such as B-, I-, E-.
    for word, prefix in enumerate(prefixes, match.start):
        if match.labels != (OUTSIDE,):
            scores[word, [tag.startswith(prefix) for tag in tags]] += bonus
        for label in match.labels:
            if label == OUTSIDE:
                scores[word, tags.index(OUTSIDE)] += 2 * bonus  # O has no place in a span.
            else:
                scores[word, tags.index(prefix + label)] += bonus
