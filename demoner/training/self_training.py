"""Learning from raw text: the tagger labels some, and trains on what it is surest of."""

import random
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from demoner.corpus.schemes import spans_from_tags
from demoner.corpus.sentence import Sentence, Span
from demoner.reporting import notice, progress
from demoner.tagger.decoding import decode
from demoner.tagger.demos import demo_ids
from demoner.tagger.network import Network
from demoner.tagger.prediction import Predictor
from demoner.tagger.windows import DemoIds
from demoner.training.examples import Example
from demoner.training.job import Job
from demoner.training.loop import Trainer
from demoner.training.schedule import Schedule
from demoner.training.swapping import MentionSwapper

_SENTENCES_A_ROUND = 1_200
_GUESSED_A_STEP, _LABELLED_A_STEP = 16, 4
_UNSURE_SHARE = 1 / 3
_MASKED_SHARE = 0.15

# A sentence's likeliest spans, and the probability of each word's tag.
Guess = tuple[list[Span], list[float]]


def self_train(
    job: Job, predictor: Predictor[Network], labelled: Sequence[Sentence], stage: str
) -> None:
    """Each round takes new sentences, while there are any."""
    settings, network = job.settings, predictor.network
    text = random.Random(f"{settings.seed} text").sample(
        job.data.unlabeled, len(job.data.unlabeled)
    )
    size = min(_SENTENCES_A_ROUND, len(text))
    known = list(map(Example, labelled, demo_ids(predictor.demos, labelled, network.subwords)))
    watch = _DevWatch(job, predictor)
    watch.after_round(0)
    for number in range(settings.rounds):
        sentences = [text[(number * size + place) % len(text)] for place in range(size)]
        title = f"{stage} on raw text, round {number + 1} of {settings.rounds}"
        demos = demo_ids(predictor.demos, sentences, network.subwords)
        pairs = list(zip(sentences, demos, strict=True))
        guesses = job.workers.map(lambda share: _guess(network, share), pairs)
        guessed = [
            Example(replace(sentence, spans=tuple(spans)), demo, unsure)
            for (sentence, demo), (spans, _), unsure in zip(
                pairs, guesses, least_certain(guesses), strict=True
            )
        ]
        _train_round(job, network, guessed, known, title)
        watch.after_round(number + 1)
        if watch.is_out_of_patience(number + 1):
            break
    watch.restore_best()


class _DevWatch:
    """Scores each round on dev, for the history and for `keep: best`.

    Round 0 is the tagger from before the raw text, so self-training cannot end below it.
    """

    def __init__(self, job: Job, predictor: Predictor[Network]) -> None:
        self._job, self._predictor = job, predictor
        self._keeps_best = job.settings.keep == "best"
        self._f1, self._round = -1.0, 0
        self._weights: dict[str, torch.Tensor] = {}

    def after_round(self, number: int) -> None:
        job = self._job
        if not (job.data.dev and (self._keeps_best or job.history.is_logged)):
            return
        f1 = self._predictor.score(job.data.dev, job.workers)["f1"]
        job.history.add(dev_f1=f1)
        if self._keeps_best and f1 > self._f1:
            weights = self._predictor.network.state_dict().items()
            self._weights = {name: item.to("cpu", copy=True) for name, item in weights}
            self._f1, self._round = f1, number

    def is_out_of_patience(self, number: int) -> bool:
        return bool(self._weights) and number - self._round >= self._job.settings.patience

    def restore_best(self) -> None:
        if self._weights:
            self._predictor.network.load_state_dict(self._weights)
            self._predictor.network.forget_demo()
            kept = f"round {self._round}" if self._round else "the tagger from before the raw text"
            notice(f"kept {kept}: dev F1 {100 * self._f1:.2f}")


def _guess(network: Network, pairs: Sequence[tuple[Sentence, DemoIds]]) -> list[Guess]:
    sentences, demos = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    with progress("labelling raw text", sum(len(s.words) for s in sentences), "word") as bar:
        paths = decode(network.emissions(sentences, demos, bar.update), network.transitions())
    guesses = []
    for path in paths:
        spans = spans_from_tags(network.tags[tag] for tag in path.tags)
        guesses.append(
            (list(spans), [path.probability(at, at + 1) for at in range(len(path.tags))])
        )
    return guesses


def least_certain(guesses: Sequence[Guess]) -> list[frozenset[int]]:
    """The words of each type's least certain mentions, and as many of the other words.

    By rank within a type: one threshold for all would silence the types that are hardest.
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


def _train_round(
    job: Job, network: Network, guessed: list[Example], known: list[Example], stage: str
) -> None:
    settings, mask = job.settings, job.vocabulary.tokenizer.mask_token_id
    schedule = Schedule(len(guessed), _GUESSED_A_STEP, 1, settings.warmup, 0.0, settings.seed)
    swap = MentionSwapper([example.sentence for example in known], settings.swap_mentions)

    def masked(example: Example, generator: random.Random) -> Example:
        """With words hidden, the tagger has something to learn from its own labels."""
        word_ids = [
            (mask,) * len(ids) if mask is not None and generator.random() < _MASKED_SHARE else ids
            for ids in network.word_ids(example.sentence)
        ]
        return replace(example, word_ids=word_ids)

    def batch_at(step: int, generator: random.Random) -> list[Example]:
        batch = [masked(guessed[index], generator) for index in schedule.batch(step)]
        for example in generator.sample(known, min(len(known), _LABELLED_A_STEP)):
            batch.append(replace(example, sentence=swap(example.sentence, generator)))
        return batch

    Trainer(network, schedule, settings, job.workers, job.checkpoints, job.history, stage).run(
        batch_at
    )
