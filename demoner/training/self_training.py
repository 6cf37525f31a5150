"""Learning from raw text: the tagger labels some, and trains on what it is surest of."""

import random
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch

from demoner.model.demo_source import demo_ids
from demoner.model.network import Network
from demoner.runtime.reporting import notice, progress
from demoner.tagging.prediction import Predictor
from demoner.text.schemes import spans_from_tags
from demoner.text.sentence import Sentence, Span
from demoner.training.context import TrainingContext
from demoner.training.examples import Example
from demoner.training.loop import Trainer
from demoner.training.optimiser import WeightMean
from demoner.training.schedule import Schedule

SENTENCES_A_ROUND = 1_200
_GUESSED_A_STEP, _LABELLED_A_STEP = 16, 4
_UNSURE_SHARE = 1 / 3
_MASKED_SHARE = 0.15

# A sentence's likeliest spans, and the probability of each word's tag.
Guess = tuple[list[Span], list[float]]


def self_train(
    context: TrainingContext,
    predictor: Predictor[Network],
    labelled: Sequence[Sentence],
    stage: str,
) -> None:
    """Each round takes new sentences, while there are any.

    A tagger drifts as it learns from itself, so the one that is kept has the mean of the weights
    before the first round and after each.
    """
    settings, network = context.settings, predictor.network
    text = random.Random(f"{settings.seed} text").sample(
        context.data.unlabeled, len(context.data.unlabeled)
    )
    size = min(SENTENCES_A_ROUND, len(text))
    known = list(
        map(Example, labelled, demo_ids(predictor.demo_source, labelled, network.subwords))
    )
    best = _scored(context, predictor, 0)
    mean = WeightMean() if settings.average and not best else None
    if mean:
        mean.add(network.trained_weights())
    for number in range(settings.rounds):
        sentences = [text[(number * size + place) % len(text)] for place in range(size)]
        title = f"{stage} on raw text, round {number + 1} of {settings.rounds}"
        demos = demo_ids(predictor.demo_source, sentences, network.subwords)
        pairs = list(zip(sentences, demos, strict=True))
        guesses = context.workers.map(lambda share: guess(predictor, share), sentences)
        guessed = [
            Example(replace(sentence, spans=tuple(spans)), demo, unsure)
            for (sentence, demo), (spans, _), unsure in zip(
                pairs, guesses, least_certain(guesses), strict=True
            )
        ]
        train_round(context, predictor, guessed, known, title)
        if mean:
            mean.add(network.trained_weights())
        latest = _scored(context, predictor, number + 1)
        best = latest if best and latest and latest.f1 > best.f1 else best
        if best and number + 1 - best.round >= settings.patience:
            break
    if mean:
        network.load_weights(mean.weights)
    if best:
        network.load_weights(best.weights)
        notice(f"kept round {best.round} of self-training: dev F1 {100 * best.f1:.2f}")


class _Round(NamedTuple):
    round: int  # Round 0 is the tagger from before the raw text.
    f1: float
    weights: dict[str, torch.Tensor]


def _scored(context: TrainingContext, predictor: Predictor[Network], number: int) -> _Round | None:
    """Score a round on dev if that is wanted. It is returned only under `keep: best`."""
    if not (context.data.dev and context.watches_dev):
        return None
    context.history.add(dev_f1=(f1 := predictor.score(context.data.dev, context.workers)["f1"]))
    if not context.settings.keeps_best:
        return None
    weights = predictor.network.state_dict().items()
    return _Round(number, f1, {name: item.to("cpu", copy=True) for name, item in weights})


def guess(predictor: Predictor[Network], sentences: Sequence[Sentence]) -> list[Guess]:
    with progress("labelling raw text", sum(len(s.words) for s in sentences), "word") as bar:
        network, paths = predictor.network, predictor.best_paths(sentences, bar.update)
    spans = [spans_from_tags(network.tags[tag] for tag in path.tags) for path in paths]
    return list(zip(spans, (path.tag_probabilities() for path in paths), strict=True))


def least_certain(guesses: Sequence[Guess]) -> list[frozenset[int]]:
    """The words of each type's least certain mentions, and as many of the other words.

    Mentions are ranked within their type, since one threshold would drop all of a hard type's.
    """
    by_type: dict[str | None, list[tuple[float, int, range]]] = {None: []}
    for index, (spans, certainty) in enumerate(guesses):
        is_outside = np.ones(len(certainty), bool)
        for span in spans:
            words = range(span.start, span.end)
            is_outside[span.start : span.end] = False
            by_type.setdefault(span.label, []).append(
                (min(certainty[w] for w in words), index, words)
            )
        by_type[None] += [
            (certainty[w], index, range(w, w + 1)) for w in np.flatnonzero(is_outside)
        ]
    mentions = sum(len(spans) for spans, _ in guesses)
    unsure: list[set[int]] = [set() for _ in guesses]
    for found in by_type.values():
        found.sort(key=lambda item: item[0])
        for _, index, words in found[: int(_UNSURE_SHARE * min(len(found), mentions))]:
            unsure[index].update(words)
    return list(map(frozenset, unsure))


def train_round(
    context: TrainingContext,
    predictor: Predictor[Network],
    guessed: list[Example],
    known: list[Example],
    stage: str,
) -> None:
    settings, mask = context.settings, context.vocabulary.tokenizer.mask_token_id
    schedule = Schedule(len(guessed), _GUESSED_A_STEP, 1, settings.warmup, 0.0, settings.seed)
    network, swap = predictor.network, context.swapper([example.sentence for example in known])

    def masked(example: Example, generator: random.Random) -> Example:
        """Hide some words. The tagger could otherwise repeat its own labels and learn nothing."""
        word_ids = [
            (mask,) * len(ids) if mask is not None and generator.random() < _MASKED_SHARE else ids
            for ids in network.word_ids(example.sentence)
        ]
        return replace(example, word_ids=word_ids)

    def batch_at(step: int, generator: random.Random) -> list[Example]:
        batch = [masked(guessed[index], generator) for index in schedule.batch(step)]
        for example in generator.sample(known, min(len(known), _LABELLED_A_STEP)):
            swapped = swap(example.sentence, generator)
            demo = context.demo_after_swap(predictor.demo_source, example.demo, swapped)
            batch.append(Example(swapped, demo))
        return batch

    Trainer(context, network, schedule, stage).run(batch_at)
