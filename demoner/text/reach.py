"""Learning to split raw text so that a tagger can give every entity of its training data."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from demoner.runtime.reporting import notice
from demoner.text.documents import any_capitalised, input_sentences, sentence_ends, stop_before
from demoner.text.inner_cuts import learn_rules
from demoner.text.sentence import Entity, Sentence
from demoner.text.words import WordStyle

_TOLERATED_SHARE = 0.01


def learn_style(records: Sequence[Sentence], language: str | None = None) -> WordStyle:
    style = replace(WordStyle.learn(records), language=language or WordStyle.language)
    cuts: list[tuple[str, int]] = []
    words: list[str] = []
    stops: set[str] = set()
    for record in records:
        text, offsets = record.text, style.split(record.text)
        words += [text[start:end] for start, end in offsets]
        for edge in (edge for entity in record.entities for edge in (entity.start, entity.end)):
            start, end = offsets[bisect_right(offsets, (edge, 0)) - 1] if offsets else (0, 0)
            if start < edge < end:
                cuts.append((text[start:end], edge - start))
        for word, following in _elisions(record):
            cuts.append((word + following, len(word)))
        inside = {at for entity in record.entities for at in range(entity.start + 1, entity.end)}
        stops |= {stop_before(text, end) for end in sentence_ends(text, style) if end in inside}
    # Where this happens after several names, it will happen after names that we have not seen.
    stops |= {form for form, count in Counter(map(any_capitalised, stops)).items() if count > 1}
    return replace(style, inner_cuts=learn_rules(cuts, words), no_stops=tuple(sorted(stops - {""})))


def _elisions(record: Sentence) -> Iterator[tuple[str, str]]:
    """A corpus with the words "l'" and "Italie" stands for raw text that has "l'Italie"."""
    for word, following in zip(() if record.raw else record.words, record.words[1:], strict=False):
        if word[-1] in "'’" and word[:-1].isalpha() and len(word) <= 3 and following[0].isalpha():
            yield from ((word[:-1] + mark, following) for mark in "'’")


def out_of_reach(records: Sequence[Sentence], style: WordStyle) -> list[tuple[Sentence, Entity]]:
    """The entities that are no run of whole words in one sentence, once their text is raw."""
    found = []
    for record in records:
        starts: dict[int, int] = {}
        ends: dict[int, int] = {}
        for _, shift, part in input_sentences([Sentence(record.text, (), raw=True)], style):
            starts |= {shift + start: shift for start, _ in part.offsets}
            ends |= {shift + end: shift for _, end in part.offsets}
        found += [
            (record, e) for e in record.entities if starts.get(e.start, -1) != ends.get(e.end)
        ]
    return found


def warn_of_reach(records: Sequence[Sentence], style: WordStyle) -> None:
    lost, total = out_of_reach(records, style), sum(len(record.spans) for record in records)
    if len(lost) > _TOLERATED_SHARE * total:
        record, entity = lost[0]
        notice(
            f"warning: from raw text a tagger could not give {len(lost):,} of the {total:,} "
            f"training entities, since words or sentences are cut otherwise there (the first is "
            f"{entity.text!r}, {record.origin}); try --language, or tag lists of words"
        )
