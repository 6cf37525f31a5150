"""Augmentation: swapping mentions for others of their type, and for known terms."""

import random
from collections.abc import Sequence

from demoner.text.sentence import Sentence, Span
from demoner.text.terms import TermList
from demoner.text.words import WordStyle

_SHARE_FOR_TERMS = 0.55
# A type with this many different mentions loses more from terms out of context than it gains.
_ENOUGH_MENTIONS = 10


class MentionSwapper:
    def __init__(
        self,
        sentences: Sequence[Sentence],
        share: float,
        terms: Sequence[TermList] = (),
        style: WordStyle | None = None,
    ) -> None:
        self._share, self._style = share, style or WordStyle()
        self._mentions: dict[str, list[Sentence]] = {}
        for sentence in sentences:
            for span in sentence.spans:
                self._mentions.setdefault(span.label, []).append(_piece(sentence, span))
        self._terms = {
            label: [term for one in terms for term in one.by_type.get(label, ())]
            for label, known in self._mentions.items()
            if len({mention.key for mention in known}) < _ENOUGH_MENTIONS
        }

    def __call__(self, sentence: Sentence, generator: random.Random) -> Sentence:
        for index in range(len(sentence.spans)):
            label = sentence.spans[index].label
            terms = self._terms.get(label, [])
            # A few terms would otherwise take the place of many training mentions.
            share = min(_SHARE_FOR_TERMS, len(terms) / (len(terms) + len(self._mentions[label])))
            if self._share and terms and generator.random() < share:
                term = as_mention(generator.choice(terms), self._style)
                sentence = with_mention(sentence, index, term)
            elif generator.random() < self._share:
                sentence = with_mention(sentence, index, generator.choice(self._mentions[label]))
        return sentence


def as_mention(term: str, style: WordStyle) -> Sentence:
    return Sentence(term, tuple(style.split(term)))


def _piece(sentence: Sentence, span: Span) -> Sentence:
    entity, words = sentence.entity(span), sentence.offsets[span.start : span.end]
    return Sentence(entity.text, tuple((a - entity.start, b - entity.start) for a, b in words))


def with_mention(sentence: Sentence, index: int, mention: Sentence) -> Sentence:
    """The sentence with `mention` for its span `index`, and the spacing around it as it was."""
    span = sentence.spans[index]
    old = sentence.entity(span)
    longer, more = len(mention.text) - len(old.text), len(mention.offsets) - (span.end - span.start)
    offsets = (
        *sentence.offsets[: span.start],
        *((a + old.start, b + old.start) for a, b in mention.offsets),
        *((a + longer, b + longer) for a, b in sentence.offsets[span.end :]),
    )
    later = (Span(s.start + more, s.end + more, s.label) for s in sentence.spans[index + 1 :])
    spans = (*sentence.spans[:index], Span(span.start, span.end + more, span.label), *later)
    text = sentence.text[: old.start] + mention.text + sentence.text[old.end :]
    return Sentence(text, offsets, spans)
