"""Learning to split raw text so that a tagger can give every entity of its training data."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from demoner.runtime.reporting import notice
from demoner.text.documents import input_sentences, sentence_ends
from demoner.text.inner_cuts import Cut, learn_rules
from demoner.text.sentence import Entity, Offsets, Sentence
from demoner.text.stops import learn_stops
from demoner.text.words import WordStyle

_TOLERATED_SHARE = 0.01
_APOSTROPHES = "'’"


def learn_style(records: Sequence[Sentence], language: str | None = None) -> WordStyle:
    style = replace(WordStyle.learn(records), language=language or WordStyle.language)
    words: list[str] = []
    cuts: list[Cut] = []
    false_ends: list[tuple[str, int]] = []
    for record in records:
        text = record.text
        offsets = style.split(text)
        words += [text[start:end] for start, end in offsets]
        cuts += _entity_edges_inside(record, offsets)
        cuts += _elisions(record)
        inside = {at for entity in record.entities for at in range(entity.start + 1, entity.end)}
        false_ends += [(text, end) for end in sentence_ends(text, style) if end in inside]
    return replace(style, inner_cuts=learn_rules(cuts, words), no_stops=learn_stops(false_ends))


def _entity_edges_inside(record: Sentence, words: Sequence[Offsets]) -> Iterator[Cut]:
    for entity in record.entities if words else ():
        for edge in (entity.start, entity.end):
            start, end = words[bisect_right(words, (edge, 0)) - 1]
            if start < edge < end:
                yield record.text[start:end], edge - start


def _elisions(record: Sentence) -> Iterator[Cut]:
    """A corpus with the words "l'" and "Italie" stands for raw text that has "l'Italie"."""
    if record.raw:
        return
    for word, following in pairwise(record.words):
        letters = word[:-1]
        is_elided = word[-1] in _APOSTROPHES and letters.isalpha() and len(letters) <= 2
        if is_elided and following[0].isalpha():
            for apostrophe in _APOSTROPHES:
                yield letters + apostrophe + following, len(word)


def out_of_reach(records: Sequence[Sentence], style: WordStyle) -> list[tuple[Sentence, Entity]]:
    """The entities that are no run of whole words in one sentence, once their text is raw."""
    found = []
    for record in records:
        # From where each word starts or ends, to where its sentence starts.
        by_start: dict[int, int] = {}
        by_end: dict[int, int] = {}
        for _, shift, sentence in input_sentences([Sentence(record.text, (), raw=True)], style):
            for start, end in sentence.offsets:
                by_start[shift + start] = shift
                by_end[shift + end] = shift
        for entity in record.entities:
            if entity.start not in by_start or by_start[entity.start] != by_end.get(entity.end):
                found.append((record, entity))
    return found


def warn_of_reach(records: Sequence[Sentence], style: WordStyle) -> None:
    lost = out_of_reach(records, style)
    total = sum(len(record.spans) for record in records)
    if len(lost) > _TOLERATED_SHARE * total:
        record, entity = lost[0]
        notice(
            f"warning: from raw text a tagger could not give {len(lost):,} of the {total:,} "
            f"training entities, since words or sentences are cut otherwise there (the first is "
            f"{entity.text!r}, {record.origin}); try --language, or tag lists of words"
        )
