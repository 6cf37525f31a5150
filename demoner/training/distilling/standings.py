"""How a student compares with its teacher, in speed and in what it finds."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from demoner.evaluation.scores import Entities, score
from demoner.store.model import LoadedModel
from demoner.tagging.prediction import Predictor
from demoner.text.sentence import Sentence


@dataclass(frozen=True)
class Standing:
    """`agreement` is the F1 against the teacher's entities, on raw text that was held out."""

    words_a_second: float
    agreement: float
    dev_f1: float | None


def compare(
    teacher: Predictor, student: LoadedModel, held_out: Sequence[Sentence], dev: Sequence[Sentence]
) -> dict[str, Standing]:
    """The student has been scored on `dev` already."""
    teacher_f1 = student_f1 = None
    if dev:
        gold = [record.all_entities for record in dev]
        teacher_f1 = score(gold, _entities(teacher, dev))["f1"]
        student_f1 = student.reports["metrics"]["dev"]["f1"]
    taught, teacher_speed = _timed(teacher, held_out)
    learnt, student_speed = _timed(student.predictor, held_out)
    return {
        "teacher": Standing(teacher_speed, score(taught, taught)["f1"], teacher_f1),
        "student": Standing(student_speed, score(taught, learnt)["f1"], student_f1),
    }


def _entities(tagger: Predictor, records: Sequence[Sentence]) -> Entities:
    return [found.entities for found in tagger.predict(records, title="comparing")]


def _timed(tagger: Predictor, sentences: Sequence[Sentence]) -> tuple[Entities, float]:
    """The entities, and the words tagged in a second."""
    tagger.predict(sentences[:1])  # The first call is slower than any other.
    started = time.perf_counter()
    found = _entities(tagger, sentences)
    seconds = time.perf_counter() - started
    return found, sum(len(sentence.offsets) for sentence in sentences) / seconds
