"""Which sentences are most worth labelling next."""

import heapq
import math
import random
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from demoner.tagging.prediction import Prediction
from demoner.text.labels import every_label
from demoner.text.sentence import Sentence, text_key

# Each pick is the best of a few random sentences, since the best of all would be an oddity.
_CANDIDATES_A_PICK = 20
_CANDIDATES_A_PICK_WITH_A_TAGGER = 100
_COMMON_WORDS = 100
_NAME_WEIGHT = 3
_NEAR_DUPLICATE = 0.7  # The share of their words that two sentences have in common.
_DIGITS = re.compile(r"\d+")

# Takes a sentence's index, and the count of each word in the sentences chosen so far.
Usefulness = Callable[[int, Counter[str]], float]


def pool_size(count: int) -> int:
    """How many tagged sentences a batch of `count` is chosen from."""
    return max(2_000, 10 * count)


def unseen(sentences: Iterable[Sentence], known: Iterable[Sentence]) -> list[Sentence]:
    """Each sentence once, and none of `known`."""
    keys = {sentence.key for sentence in known}
    found: dict[str, Sentence] = {}
    for sentence in sentences:
        if sentence.key not in keys:
            found.setdefault(sentence.key, sentence)
    return list(found.values())


def first_batch(
    sentences: Sequence[Sentence], count: int, known: Sequence[Sentence] = (), seed: int = 42
) -> list[int]:
    """With no model: sentences dense in new words that may be names, and that recur in the text."""
    if not sentences:
        return []
    frequency = Counter(word for sentence in sentences for word in _words(sentence))
    common = {word for word, _ in frequency.most_common(_COMMON_WORDS)}
    in_lower_case = {word for sentence in sentences for word in sentence.words if word.islower()}

    def usefulness(index: int, covered: Counter[str]) -> float:
        words = sentences[index].words
        total = 0.0
        for word in dict.fromkeys(words):
            folded = word.casefold()
            if not word.isalpha() or covered[folded]:
                continue
            may_be_name = not word.islower() and word.lower() not in in_lower_case
            if may_be_name:
                total += _NAME_WEIGHT * math.log1p(frequency[folded])
            elif folded not in common:
                total += math.log1p(frequency[folded])
        return total / math.sqrt(len(words))

    return _pick(sentences, count, known, usefulness, _CANDIDATES_A_PICK, seed)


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
    type_counts = Counter(every_label(known))
    if not type_counts:
        type_counts.update(entity.label for found in predictions for entity in found.entities)
    mean_count = max(1, type_counts.total() / max(1, len(type_counts)))
    mentions = {text_key(entity.text) for sentence in known for entity in sentence.entities}

    def usefulness(index: int, _: Counter[str]) -> float:
        prediction = predictions[index]
        by_mention = {text_key(entity.text): entity for entity in prediction.entities}
        total = 0.0
        for mention, entity in by_mention.items():
            if mention not in mentions:
                # Even a new mention that the tagger is sure of is worth a little.
                uncertainty = 1.1 - (entity.score or 0)
                rarity = math.sqrt(mean_count / (1 + type_counts[entity.label]))
                total += uncertainty * rarity
        return (total + 1 - prediction.confidence) / math.sqrt(len(sentences[index].offsets))

    def count_as_labelled(index: int) -> None:
        type_counts.update(entity.label for entity in predictions[index].entities)
        mentions.update(text_key(entity.text) for entity in predictions[index].entities)

    candidates = _CANDIDATES_A_PICK_WITH_A_TAGGER
    return _pick(sentences, count, known, usefulness, candidates, seed, count_as_labelled)


def least_confident(
    tagged: Iterable[tuple[Sentence, Prediction]], count: int, known: Sequence[Sentence]
) -> Iterator[tuple[Sentence, Prediction]]:
    """A `next_batch` from the least confident of any number of sentences, the least first.

    Each sentence gains the field `confidence`.
    """
    pool = heapq.nsmallest(pool_size(count), tagged, key=lambda pair: pair[1].confidence)
    # Of a sentence's copies, the least confident comes last here, and so stays.
    distinct = {sentence.key: (sentence, prediction) for sentence, prediction in reversed(pool)}
    sentences = [sentence for sentence, _ in distinct.values()]
    predictions = [prediction for _, prediction in distinct.values()]
    chosen = next_batch(sentences, predictions, count, known)
    for index in sorted(chosen, key=lambda index: predictions[index].confidence):
        extra = {**sentences[index].extra, "confidence": predictions[index].confidence}
        yield replace(sentences[index], extra=extra), predictions[index]


def _pick(
    sentences: Sequence[Sentence],
    count: int,
    known: Sequence[Sentence],
    usefulness: Usefulness,
    candidates: int,
    seed: int,
    on_chosen: Callable[[int], None] | None = None,
) -> list[int]:
    """Sentences of unusual length, and then near-duplicates, come only when no others are left."""
    generator = random.Random(seed)
    words_of_chosen = [_words(sentence) for sentence in known if sentence.offsets]
    covered = Counter(word for words in words_of_chosen for word in words)
    chosen: list[int] = []
    near_duplicates: list[int] = []
    for left in _ordinary_and_unusual(sentences):
        while left and len(chosen) < count:
            positions = generator.sample(range(len(left)), min(len(left), candidates))
            best_position = max(positions, key=lambda at: usefulness(left[at], covered))
            best = left.pop(best_position)
            words = _words(sentences[best])
            if any(_are_near_duplicates(words, other) for other in words_of_chosen):
                near_duplicates.append(best)
                continue
            chosen.append(best)
            words_of_chosen.append(words)
            covered.update(words)
            if on_chosen:
                on_chosen(best)
    return [*chosen, *near_duplicates][:count]


def _ordinary_and_unusual(sentences: Sequence[Sentence]) -> tuple[list[int], list[int]]:
    """Indices, by length: fragments teach little, and very long sentences are slow to label."""
    lengths = [len(sentence.offsets) for sentence in sentences]
    shortest, longest = np.percentile(lengths, [25, 95])
    ordinary, unusual = [], []
    for index, length in enumerate(lengths):
        if shortest <= length <= longest:
            ordinary.append(index)
        else:
            unusual.append(index)
    return ordinary, unusual


def _words(sentence: Sentence) -> frozenset[str]:
    """Numbers read alike, so that the rows of a table count as near-duplicates."""
    return frozenset(_DIGITS.sub("0", word).casefold() for word in sentence.words)


def _are_near_duplicates(words: frozenset[str], others: frozenset[str]) -> bool:
    return len(words & others) > _NEAR_DUPLICATE * len(words | others)
