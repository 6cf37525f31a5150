"""Learning from noisy labels: the tagger mends them, and the true labels have the last word."""

import random
from collections.abc import Sequence
from dataclasses import replace

from demoner.model.demo_source import demo_ids
from demoner.model.network import Network
from demoner.tagging.prediction import Predictor
from demoner.text.sentence import Sentence, Span
from demoner.training.context import TrainingContext
from demoner.training.examples import Example
from demoner.training.loop import Trainer
from demoner.training.schedule import Schedule
from demoner.training.self_training import SENTENCES_A_ROUND, Guess, guess, train_round

_SURE = 0.9
_LAST_EPOCHS = 2


def mended(spans: Sequence[Span], guessed: Guess) -> tuple[tuple[Span, ...], frozenset[int]]:
    """The weak spans with the tagger's sure ones added, and the words that may take any tag.

    Those are the other words without a weak label, unless the tagger is sure that they are O.
    """
    guesses, certainty = guessed
    labelled = {word for span in spans for word in range(span.start, span.end)}
    kept, unsure = list(spans), {word for word, p in enumerate(certainty) if p < _SURE}
    for span in guesses:
        words = range(span.start, span.end)
        if labelled.isdisjoint(words) and unsure.isdisjoint(words):
            kept.append(span)
        else:
            unsure.update(words)
    return tuple(sorted(kept)), frozenset(unsure - labelled)


def learn_from_weak(
    context: TrainingContext, predictor: Predictor[Network], gold: Sequence[Sentence], stage: str
) -> None:
    """`predictor` has been trained on `gold` or, if that is empty, on some of the weak labels."""
    settings, weak = context.settings, context.data.weak
    weak = random.Random(f"{settings.seed} weak").sample(weak, len(weak))
    size, rounds = min(SENTENCES_A_ROUND, len(weak)), max(1, settings.rounds)

    def examples(sentences: Sequence[Sentence]) -> list[Example]:
        demos = demo_ids(predictor.demo_source, sentences, predictor.network.subwords)
        return list(map(Example, sentences, demos))

    known = examples(gold)
    for number in range(rounds):
        sentences = [weak[(number * size + place) % len(weak)] for place in range(size)]
        guesses = context.workers.map(lambda share: guess(predictor, share), sentences)
        noisy = []
        for example, guessed in zip(examples(sentences), guesses, strict=True):
            spans, unsure = mended(example.sentence.spans, guessed)
            noisy.append(Example(replace(example.sentence, spans=spans), example.demo, unsure))
        title = f"{stage} on weak labels, round {number + 1} of {rounds}"
        train_round(context, predictor, noisy, known, title)
    if known:
        schedule = replace(Schedule.of(len(known), settings), epochs=_LAST_EPOCHS, average=0.0)
        trainer = Trainer(context, predictor.network, schedule, f"{stage} on the true labels again")
        trainer.run(lambda step, _: [known[index] for index in schedule.batch(step)])
