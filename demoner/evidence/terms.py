"""Term lists as evidence in the CRF's decoding."""

from collections.abc import Sequence

import numpy as np

from demoner.model.decoding import Array, BestPath, Transitions, decode
from demoner.text.schemes import OUTSIDE, spans_from_tags, split_tag, tags_from_spans
from demoner.text.sentence import Sentence, Span
from demoner.text.term_words import plain_words
from demoner.text.terms import Match, TermList

# Each word of a term gets one bonus for being part of that span, and one for having that type.
# Together they can overrule a fairly sure O, while a wrong type in the list seldom wins.
_BONUS = 8.0
_IN_ANOTHER_CASE, _INSIDE_AN_ENTITY = 0.5, 0.2
_CORRECTION = 50.0


def decode_with_terms(
    sentences: Sequence[Sentence],
    emissions: Sequence[Array],
    transitions: Transitions,
    tags: Sequence[str],
    terms: Sequence[TermList],
) -> list[BestPath]:
    """Each item of `emissions` is a sentence's (words, tags) scores."""
    if glossaries := [one for one in terms if one.is_glossary]:
        emissions = doubt_new_words(sentences, emissions, tags, glossaries)
    paths, changed = decode(emissions, transitions), {}
    for index, sentence in enumerate(sentences if terms else ()):
        if matches := longest_matches(sentence, terms):
            predicted = spans_from_tags(tags[tag] for tag in paths[index].tags)
            changed[index] = scores = emissions[index].copy()
            for match, is_correction in matches:
                _add_evidence(scores, tags, match, _bonus(match, is_correction, predicted))
    for index, path in zip(changed, decode(list(changed.values()), transitions), strict=True):
        paths[index] = path
    return paths


def doubt_new_words(
    sentences: Sequence[Sentence],
    emissions: Sequence[Array],
    tags: Sequence[str],
    glossaries: Sequence[TermList],
) -> list[Array]:
    """The scores, with a type's lowered at each word that none of its terms holds."""
    distinct = dict.fromkeys(word for sentence in sentences for word in sentence.words)
    rows = {word: row for row, word in enumerate(distinct)}
    # A compound such as "ex-president" takes its kind from its last part. Punctuation has none.
    endings = [(plain_words(word) or [""])[-1] for word in distinct]
    labels = [split_tag(tag)[1] for tag in tags]
    doubts = np.zeros((len(rows), len(tags)), np.float32)
    for label in set(filter(None, labels)):
        if known := [one.words[label] for one in glossaries if label in one.words]:
            is_new = [bool(end) and not any(end in one.seen for one in known) for end in endings]
            cells = np.ix_(is_new, [other == label for other in labels])
            doubts[cells] = max(one.doubt for one in known)
    # A list cannot tell a new name from a plain word, so doubt that all types share is dropped.
    is_entity = list(map(bool, labels))
    doubts[:, is_entity] -= doubts[:, is_entity].min(1, keepdims=True)
    return [
        scores - doubts[[rows[word] for word in sentence.words]]
        for sentence, scores in zip(sentences, emissions, strict=True)
    ]


def longest_matches(sentence: Sentence, terms: Sequence[TermList]) -> list[tuple[Match, bool]]:
    """From left to right, the longest terms that do not overlap. A later list wins a tie."""
    found = [(match, not one.is_glossary) for one in terms[::-1] for match in one.matches(sentence)]
    kept: list[tuple[Match, bool]] = []
    for item in sorted(found, key=lambda item: (item[0].start, -item[0].end, not item[0].is_exact)):
        if not kept or kept[-1][0].end <= item[0].start:
            kept.append(item)
    return kept


def _bonus(match: Match, is_correction: bool, predicted: Sequence[Span]) -> float:
    bonus, size = _BONUS if match.is_exact else _BONUS * _IN_ANOTHER_CASE, match.end - match.start
    around = [span for span in predicted if span.start <= match.start and match.end <= span.end]
    if around and around[0].end - around[0].start > size:
        return bonus * _INSIDE_AN_ENTITY  # "Japan" must not break up "Bank of Japan".
    is_trusted = is_correction or OUTSIDE in match.labels
    return _CORRECTION if is_trusted and match.is_exact else bonus


def _add_evidence(scores: Array, tags: Sequence[str], match: Match, bonus: float) -> None:
    size = match.end - match.start
    for word, pattern in enumerate(tags_from_spans([Span(0, size, "")], size), match.start):
        if match.labels != (OUTSIDE,):
            scores[word, [tag[0] == pattern[0] for tag in tags]] += bonus
        for label in match.labels:
            tag, times = (OUTSIDE, 2) if label == OUTSIDE else (pattern + label, 1)
            scores[word, tags.index(tag)] += times * bonus
