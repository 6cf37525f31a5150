"""Augmentation: swapping mentions for others of their type."""

import random
from collections.abc import Sequence

from demoner.corpus.sentence import Sentence, Span


class MentionSwapper:
    def __init__(self, sentences: Sequence[Sentence], share: float) -> None:
        self._share = share
        self._mentions: dict[str, list[tuple[str, ...]]] = {}
        for sentence in sentences:
            for span in sentence.spans:
                self._mentions.setdefault(span.label, []).append(sentence.mention(span))

    def __call__(self, sentence: Sentence, generator: random.Random) -> Sentence:
        words: list[str] = []
        spans, done = [], 0
        for span in sentence.spans:
            mention = sentence.mention(span)
            if generator.random() < self._share:
                mention = generator.choice(self._mentions[span.label])
            words += sentence.words[done : span.start]
            spans.append(Span(len(words), len(words) + len(mention), span.label))
            words += mention
            done = span.end
        return Sentence.from_words([*words, *sentence.words[done:]], spans)
