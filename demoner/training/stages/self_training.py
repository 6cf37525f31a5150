"""Learning from raw text: the tagger labels some, and trains on what it is surest of."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from demoner.model.demo_source import demo_ids
from demoner.model.network import Network
from demoner.runtime.reporting import notice, progress
from demoner.settings import Settings
from demoner.text.schemes import spans_from_tags
from demoner.text.sentence import Sentence, Span
from demoner.training.augmentation.swapping import MentionSwapper, demo_after_swap
from demoner.training.data import TrainingData
from demoner.training.examples import Example
from demoner.training.job import Job
from demoner.training.loop import Trainer
from demoner.training.optimiser import WeightMean, copy_to_cpu
from demoner.training.pipeline import Stage
from demoner.training.schedule import Schedule
from demoner.training.stages.fine_tuning import watches_dev
from demoner.training.start import Tagger

SENTENCES_A_ROUND = 1_200
_GUESSED_A_STEP = 16
_LABELLED_A_STEP = 4
_UNSURE_SHARE = 1 / 3
_MASKED_SHARE = 0.15


class Guess(NamedTuple):
    """A sentence's likeliest spans, and the probability of each word's tag."""

    spans: list[Span]
    probabilities: list[float]


class SelfTraining(Stage):
    @staticmethod
    def is_wanted(settings: Settings, data: TrainingData) -> bool:
        return bool(data.unlabeled and settings.rounds)

    def apply(self, tagger: Tagger, data: TrainingData, job: Job) -> Tagger:
        if data.dev and self.settings.keeps_best:
            self._keep_best_round(tagger, data, job)
        else:
            self._keep_mean_or_last(tagger, data, job)
        return tagger

    def _keep_best_round(self, tagger: Tagger, data: TrainingData, job: Job) -> None:
        best_round, best_f1, best_weights = 0, -1.0, {}
        for number in self._rounds(tagger, data, job):
            f1 = _recorded_dev_f1(tagger, data, job)
            if f1 > best_f1:
                best_round, best_f1 = number, f1
                best_weights = copy_to_cpu(tagger.network.state_dict())
            if number - best_round >= self.settings.patience:
                break
        tagger.network.load_weights(best_weights)
        notice(f"kept round {best_round} of self-training: dev F1 {100 * best_f1:.2f}")

    def _keep_mean_or_last(self, tagger: Tagger, data: TrainingData, job: Job) -> None:
        """A tagger drifts as it learns from itself. The mean over the rounds limits that."""
        mean = WeightMean()
        for _ in self._rounds(tagger, data, job):
            if self.settings.average:
                mean.add(tagger.network.trained_weights())
            if data.dev and watches_dev(self.settings, job):
                _recorded_dev_f1(tagger, data, job)
        if self.settings.average:
            tagger.network.load_weights(mean.weights)

    def _rounds(self, tagger: Tagger, data: TrainingData, job: Job) -> Iterator[int]:
        """Yield 0, and then each round's number once it has been trained.

        Each round takes new sentences, while there are any.
        """
        generator = random.Random(f"{self.settings.seed} text")
        text = generator.sample(data.unlabeled, len(data.unlabeled))
        size = min(SENTENCES_A_ROUND, len(text))
        demos = demo_ids(tagger.demo_source, data.trained_on, tagger.network.subwords)
        labelled = [Example(*pair) for pair in zip(data.trained_on, demos, strict=True)]
        rounds = self.settings.rounds
        yield 0
        for done in range(rounds):
            sentences = [text[(done * size + place) % len(text)] for place in range(size)]
            round_job = job.named(f"{job.name} on raw text, round {done + 1} of {rounds}")
            guessed = guessed_examples(tagger, sentences, round_job)
            self._train_round(tagger, guessed, labelled, data, round_job)
            yield done + 1

    def _train_round(
        self,
        tagger: Tagger,
        guessed: list[Example],
        labelled: list[Example],
        data: TrainingData,
        job: Job,
    ) -> None:
        """One pass over `guessed`, with a few of `labelled` in each batch."""
        settings, network = self.settings, tagger.network
        mask_id = self.earlier.start.vocabulary.tokenizer.mask_token_id
        swap = MentionSwapper(
            data.trained_on, settings.swap_mentions, data.trained_terms, data.word_style
        )
        schedule = Schedule(
            sentences=len(guessed),
            batch_size=_GUESSED_A_STEP,
            epochs=1,
            warmup=settings.warmup,
            average=0.0,
            seed=settings.seed,
        )

        def batch_at(step: int, generator: random.Random) -> list[Example]:
            batch = [guessed[index] for index in schedule.batch(step)]
            if mask_id is not None:
                batch = [_masked(example, network, mask_id, generator) for example in batch]
            for example in generator.sample(labelled, min(len(labelled), _LABELLED_A_STEP)):
                swapped = swap(example.sentence, generator)
                batch.append(Example(swapped, demo_after_swap(tagger, example.demo, swapped)))
            return batch

        Trainer(network, schedule, settings, job).finish(batch_at)


def _recorded_dev_f1(tagger: Tagger, data: TrainingData, job: Job) -> float:
    f1 = job.score(tagger, data.dev)["f1"]
    job.history.add(dev_f1=f1)
    return f1


def _masked(example: Example, network: Network, mask_id: int, generator: random.Random) -> Example:
    """Hide some words. The tagger could otherwise repeat its own labels and learn nothing."""
    word_ids = network.word_ids(example.sentence)
    for word, ids in enumerate(word_ids):
        if generator.random() < _MASKED_SHARE:
            word_ids[word] = (mask_id,) * len(ids)
    return replace(example, word_ids=word_ids)


def guessed_examples(tagger: Tagger, sentences: Sequence[Sentence], job: Job) -> list[Example]:
    """The sentences with the tagger's own labels, of which the least certain are left open."""
    demos = demo_ids(tagger.demo_source, sentences, tagger.network.subwords)
    guesses = job.workers.map(lambda share: _guesses(tagger, share), sentences)
    rows = zip(sentences, demos, guesses, least_certain(guesses), strict=True)
    return [
        Example(replace(sentence, spans=tuple(guess.spans)), demo, unsure)
        for sentence, demo, guess, unsure in rows
    ]


def _guesses(tagger: Tagger, sentences: Sequence[Sentence]) -> list[Guess]:
    words = sum(len(sentence.words) for sentence in sentences)
    with progress("labelling raw text", words, "word") as bar:
        paths = tagger.best_paths(sentences, bar.update)
    guesses = []
    for path in paths:
        spans = spans_from_tags(tagger.network.tags[tag] for tag in path.tags)
        guesses.append(Guess(spans, path.tag_probabilities()))
    return guesses


class _Stretch(NamedTuple):
    """A guessed mention, or one word outside any."""

    probability: float
    sentence: int
    words: range


def least_certain(guesses: Sequence[Guess]) -> list[frozenset[int]]:
    """For each sentence, its words in each type's least certain mentions, and as many other words.

    Mentions are ranked within their type, since one threshold would drop all of a hard type's.
    """
    mentions: dict[str, list[_Stretch]] = {}
    outside: list[_Stretch] = []
    for sentence, (spans, probabilities) in enumerate(guesses):
        in_mentions: set[int] = set()
        for span in spans:
            words = range(span.start, span.end)
            in_mentions.update(words)
            lowest = min(probabilities[span.start : span.end])
            mentions.setdefault(span.label, []).append(_Stretch(lowest, sentence, words))
        for word, probability in enumerate(probabilities):
            if word not in in_mentions:
                outside.append(_Stretch(probability, sentence, range(word, word + 1)))

    mention_count = sum(map(len, mentions.values()))
    unsure: list[set[int]] = [set() for _ in guesses]
    for stretches in (outside, *mentions.values()):
        stretches.sort(key=lambda stretch: stretch.probability)
        count = int(_UNSURE_SHARE * min(len(stretches), mention_count))
        for stretch in stretches[:count]:
            unsure[stretch.sentence].update(stretch.words)
    return [frozenset(words) for words in unsure]
