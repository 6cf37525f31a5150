"""Swapping mentions for others of their type, and for known terms."""

import random
from collections.abc import Iterable, Mapping, Sequence

from demoner.model.demo_source import PerInputSource, demo_ids
from demoner.model.windows import DemoIds
from demoner.tagging.prediction import Predictor
from demoner.text.sentence import Offsets, Sentence, Span
from demoner.text.words import WordStyle

_MOST_SHARE_FOR_TERMS = 0.55
# A type with this many different mentions loses more from terms out of context than it gains.
_ENOUGH_MENTIONS = 10


class MentionSwapper:
    """Swaps about `share` of a sentence's mentions. `terms` has each type's terms."""

    def __init__(
        self,
        sentences: Sequence[Sentence],
        share: float,
        terms: Mapping[str, Sequence[str]],
        style: WordStyle,
    ) -> None:
        self._share = share
        self._style = style
        self._mentions: dict[str, list[Sentence]] = {}
        for sentence in sentences:
            for span in sentence.spans:
                self._mentions.setdefault(span.label, []).append(_mention_alone(sentence, span))
        self._terms = {
            label: terms.get(label, ())
            for label, mentions in self._mentions.items()
            if len({mention.key for mention in mentions}) < _ENOUGH_MENTIONS
        }

    def __call__(self, sentence: Sentence, generator: random.Random) -> Sentence:
        for index, span in enumerate(sentence.spans):
            if mention := self._replacement(span.label, generator):
                sentence = with_mention(sentence, index, mention)
        return sentence

    def _replacement(self, label: str, generator: random.Random) -> Sentence | None:
        mentions = self._mentions[label]
        terms = self._terms.get(label)
        if self._share and terms:
            # A term comes no more often than a mention, so a few terms do not crowd those out.
            term_share = len(terms) / (len(terms) + len(mentions))
            if generator.random() < min(term_share, _MOST_SHARE_FOR_TERMS):
                return as_mention(generator.choice(terms), self._style)
        if generator.random() < self._share:
            return generator.choice(mentions)
        return None


def demo_after_swap(tagger: Predictor, before: DemoIds, swapped: Sentence) -> DemoIds:
    """Raw text is retrieved anew, so that it speaks of the names that were swapped in."""
    source = tagger.demo_source
    if isinstance(source, PerInputSource) and source.strategy.draws_on_raw_text:
        return demo_ids(source, [swapped], tagger.network.subwords)[0]
    return before


def as_mention(term: str, style: WordStyle) -> Sentence:
    return Sentence(term, tuple(style.split(term)))


def shifted(words: Iterable[Offsets], characters: int) -> tuple[Offsets, ...]:
    return tuple((start + characters, end + characters) for start, end in words)


def _mention_alone(sentence: Sentence, span: Span) -> Sentence:
    entity = sentence.entity(span)
    return Sentence(entity.text, shifted(sentence.offsets[span.start : span.end], -entity.start))


def with_mention(sentence: Sentence, index: int, mention: Sentence) -> Sentence:
    """The sentence with `mention` for its span `index`, and the spacing around it as it was."""
    span = sentence.spans[index]
    old = sentence.entity(span)
    text = sentence.text[: old.start] + mention.text + sentence.text[old.end :]

    added_characters = len(mention.text) - len(old.text)
    offsets = (
        *sentence.offsets[: span.start],
        *shifted(mention.offsets, old.start),
        *shifted(sentence.offsets[span.end :], added_characters),
    )

    added_words = len(mention.offsets) - (span.end - span.start)
    spans = [*sentence.spans[:index], Span(span.start, span.end + added_words, span.label)]
    for later in sentence.spans[index + 1 :]:
        spans.append(Span(later.start + added_words, later.end + added_words, later.label))
    return Sentence(text, offsets, tuple(spans))
