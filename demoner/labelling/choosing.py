"""Which sentences are most worth labelling next."""

import math
import random
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from demoner.tagging.prediction import Prediction
from demoner.text.labels import every_label
from demoner.text.sentence import Sentence, text_key

MOST_TAGGED = 2_000  # The sentences whose predictions a batch is chosen from.
# Each pick is the best of a few random sentences. The best of all would be an oddity.
_LOOKED_AT = 20
_COMMON_WORDS = 100
_NEAR_DUPLICATE = 0.7  # The share of their words that two sentences have in common.
_DIGITS = re.compile(r"\d+")

Worth = Callable[[int, Counter[str]], float]


def _words(sentence: Sentence) -> frozenset[str]:
    """Numbers read alike, so that the rows of a table count as near-duplicates."""
    return frozenset(_DIGITS.sub("0", word).casefold() for word in sentence.words)


def unseen(sentences: Iterable[Sentence], known: Iterable[Sentence]) -> list[Sentence]:
    """Each sentence once, and none of `known`."""
    keys = {sentence.key for sentence in known}
    found: dict[str, Sentence] = {}
    for sentence in sentences:
        if sentence.key not in keys:
            found.setdefault(sentence.key, sentence)
    return list(found.values())


def _ordinary(sentences: Sequence[Sentence]) -> list[bool]:
    """Fragments teach little, and very long sentences are slow to label."""
    lengths = [len(sentence.offsets) for sentence in sentences]
    low, high = np.percentile(lengths, [25, 95])
    return [low <= length <= high for length in lengths]


def _pick(
    sentences: Sequence[Sentence],
    count: int,
    known: Sequence[Sentence],
    worth: Worth,
    looked_at: int,
    seed: int,
    taken: Callable[[int], object] = int,
) -> list[int]:
    """`worth` also gets the count of each word in the sentences chosen so far.

    Sentences of unusual length, and then near-duplicates, are taken only if no others are left.
    """
    words, generator = list(map(_words, sentences)), random.Random(seed)
    shown = [_words(sentence) for sentence in known if sentence.offsets]
    covered = Counter(word for own in shown for word in own)
    is_ordinary = _ordinary(sentences)
    chosen: list[int] = []
    repeats: list[int] = []
    for wanted in (True, False):
        left = [index for index in range(len(sentences)) if is_ordinary[index] == wanted]
        while left and len(chosen) < count:
            places = generator.sample(range(len(left)), min(len(left), looked_at))
            best = left.pop(max(places, key=lambda place: worth(left[place], covered)))
            own = words[best]
            if any(len(own & other) > _NEAR_DUPLICATE * len(own | other) for other in shown):
                repeats.append(best)
                continue
            chosen.append(best)
            shown.append(own)
            covered.update(own)
            taken(best)
    return [*chosen, *repeats][:count]


def first_batch(
    sentences: Sequence[Sentence], count: int, known: Sequence[Sentence] = (), seed: int = 42
) -> list[int]:
    """With no model: sentences dense in new words that may be names, and that recur in the text."""
    if not sentences:
        return []
    uses = Counter(word for sentence in sentences for word in _words(sentence))
    common = {word for word, _ in uses.most_common(_COMMON_WORDS)}
    lower = {word for sentence in sentences for word in sentence.words if word.islower()}

    def worth(index: int, covered: Counter[str]) -> float:
        words, total = sentences[index].words, 0.0
        for word in dict.fromkeys(words):
            if word.isalpha() and not covered[folded := word.casefold()]:
                is_name = not word.islower() and word.lower() not in lower
                total += math.log1p(uses[folded]) * (3 if is_name else folded not in common)
        return total / math.sqrt(len(words))

    return _pick(sentences, count, known, worth, _LOOKED_AT, seed)


def next_batch(
    sentences: Sequence[Sentence],
    predictions: Sequence[Prediction],
    count: int,
    known: Sequence[Sentence] = (),
    seed: int = 42,
) -> list[int]:
    """Sentences with uncertain mentions that are not yet labelled, above all of rare types."""
    if not sentences:
        return []
    types = Counter(every_label(known) or (e.label for p in predictions for e in p.entities))
    mentions = {text_key(entity.text) for sentence in known for entity in sentence.entities}
    usual = max(1, types.total() / max(1, len(types)))

    def worth(index: int, _: Counter[str]) -> float:
        found = predictions[index]
        new = {text_key(e.text): e for e in found.entities if text_key(e.text) not in mentions}
        doubt = sum(
            (1.1 - (entity.score or 0)) * math.sqrt(usual / (1 + types[entity.label]))
            for entity in new.values()
        )
        return (doubt + 1 - found.confidence) / math.sqrt(len(sentences[index].offsets))

    def taken(index: int) -> None:
        types.update(entity.label for entity in predictions[index].entities)
        mentions.update(text_key(entity.text) for entity in predictions[index].entities)

    return _pick(sentences, count, known, worth, 5 * _LOOKED_AT, seed, taken)
