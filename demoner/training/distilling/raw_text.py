"""The text that a student learns from."""

import random

from demoner.errors import DemonerError
from demoner.io.labelled import read_labelled
from demoner.io.unlabeled import new_sentences, read_unlabeled
from demoner.runtime.reporting import notice, plural
from demoner.settings.distilling import DistillSettings
from demoner.tagging.prediction import Predictor
from demoner.text.sentence import Sentence
from demoner.training.data import TrainingData

_ENOUGH_SENTENCES = 3_000
_MOST_HELD_OUT = 300


def read_raw_text(
    given: DistillSettings, teacher: Predictor
) -> tuple[TrainingData, list[Sentence]]:
    """The text to train on, and a tenth that is held out to compare the two taggers on."""
    labels, style = teacher.network.labels, teacher.word_style
    dev = []
    if given.dev is not None:
        dev = read_labelled(given.dev, given, role="dev", known_labels=labels)
    text = new_sentences(read_unlabeled(given.unlabeled, given), style, dev, "unlabeled")
    if len(text) < 2:
        raise DemonerError("a student needs more than one sentence of raw text")
    if len(text) < _ENOUGH_SENTENCES:
        notice(
            f"warning: with {plural(len(text), 'sentence')} the student will fall well short of "
            f"its teacher; give {_ENOUGH_SENTENCES:,} or more"
        )
    random.Random(given.seed).shuffle(text)
    held = min(_MOST_HELD_OUT, len(text) // 10 + 1)
    # The student keeps the teacher's terms, since the raw text may hold none of them.
    data = TrainingData(
        labels=labels, word_style=style, train=text[held:], dev=dev, terms=teacher.terms
    )
    return data, text[:held]
