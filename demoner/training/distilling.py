"""A small student learns from a teacher's tag probabilities on raw text."""

import random
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from demoner.errors import DemonerError
from demoner.evaluation.calibration import Calibration
from demoner.evaluation.scores import Entities, score
from demoner.io.readers import read_labelled
from demoner.io.unlabeled import new_sentences, read_unlabeled
from demoner.model.demo_source import FixedSource
from demoner.runtime.reporting import notice, plural, progress
from demoner.runtime.storage import check_not_an_input
from demoner.runtime.workers import Workers, use_threads
from demoner.settings import RunSettings, Settings, resolve
from demoner.settings.distilling import DistillSettings
from demoner.store.folder import TorchModel
from demoner.store.loading import load
from demoner.store.location import check_destination, read_description
from demoner.store.on_hub import locate
from demoner.tagging.prediction import Predictor
from demoner.text.schemes import spans_from_tags
from demoner.text.sentence import Sentence
from demoner.training.checkpoints import Checkpoints
from demoner.training.context import TrainingContext
from demoner.training.data import TrainingData
from demoner.training.examples import Example
from demoner.training.student import default_student, with_letter_case

_ENOUGH_SENTENCES, _MOST_HELD_OUT, _LABELLED_AT_ONCE = 3_000, 300, 500
_MUCH_TEXT = 8_000
# The text is plentiful and its labels are soft, so the student needs little regularising.
_RECIPE: dict[str, Any] = {
    "strategy": "none",
    "recase": False,
    "factor_head": False,
    "swap_mentions": 0,
    "learning_rate": 4e-4,
    "layer_decay": 0.9,
    "head_learning_rate": 2e-3,
    "average": 0,
    "batch_size": 16,
    "dropout": 0.1,
    "head_dropout": 0.1,
    "embedding_noise": 0,
}


@dataclass(frozen=True)
class Standing:
    """`agreement` is the F1 against the teacher's entities, on raw text that was held out."""

    words_a_second: float
    agreement: float
    dev_f1: float | None


def distil(
    given: DistillSettings, strategy: Any = None, template: Any = None
) -> tuple[TorchModel, dict[str, Standing]]:
    """`strategy` and `template` are the teacher's own functions, if it has any."""
    if given.model is None or given.unlabeled is None:
        raise DemonerError("give the teacher with --model, and raw text with --unlabeled")
    path, output = locate(given.model, given.revision), Path(given.output) if given.output else None
    workers, checkpoints = Workers(given.device), Checkpoints(output)
    check_not_an_input(output, path, given.encoder)
    if output:
        workers.on_first(lambda: check_destination(output, overwrite=given.overwrite))
    use_threads(given.threads)
    running = given.model_dump(include=set(RunSettings.model_fields))
    model = load(path, RunSettings(**running), strategy, template)
    teacher = model.predictor.with_terms(given.terms, given)
    data, held = _read(given, teacher)
    encoder, dropped = given.encoder, 0.0
    if encoder is None:
        encoder, dropped = default_student(model, path, data.train)
    dropped = dropped if given.drop_layers is None else given.drop_layers
    chosen: dict[str, Any] = {
        "encoder": encoder,
        "drop_layers": dropped,
        "epochs": given.epochs or (2 if len(data.train) > _MUCH_TEXT else 3),
        "seed": given.seed,
    }
    settings = resolve(**_RECIPE | running | chosen)
    identity = replace(data, terms=teacher.terms).identity(settings)
    identity["the teacher"] = read_description(path).get("files", str(path))
    with checkpoints.during(workers, identity, resume=given.resume):
        student = _train(settings, teacher, data, workers, checkpoints)
        standings = _compare(teacher, student, held, data.dev)
        if output:
            workers.on_first(lambda: student.save(output, overwrite=given.overwrite))
    return student, standings


def _read(given: DistillSettings, teacher: Predictor) -> tuple[TrainingData, list[Sentence]]:
    """The text to train on, and some that is held out."""
    labels, style, dev = teacher.network.labels, teacher.word_style, []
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
    return TrainingData(text[held:], dev, [], [], [], labels, style, (), [], True), text[:held]


def _taught(teacher: Predictor, sentences: Sequence[Sentence]) -> list[Example]:
    examples, tags = [], teacher.network.tags
    with progress("labelling raw text", sum(len(s.offsets) for s in sentences), "word") as bar:
        for start in range(0, len(sentences), _LABELLED_AT_ONCE):
            batch = sentences[start : start + _LABELLED_AT_ONCE]
            for sentence, path in zip(batch, teacher.best_paths(batch, bar.update), strict=True):
                spans = tuple(spans_from_tags(tags[tag] for tag in path.tags))
                taught = torch.tensor(path.marginals(), dtype=torch.float32)
                examples.append(Example(replace(sentence, spans=spans), (), taught=taught))
    return examples


def _train(
    settings: Settings,
    teacher: Predictor,
    data: TrainingData,
    workers: Workers,
    checkpoints: Checkpoints,
) -> TorchModel:
    sentences = plural(len(data.train), "sentence")
    notice(f"distilling into {settings.encoder} on {sentences}, on {workers.describe()}")
    with TemporaryDirectory() as folder:
        cased = {"encoder": with_letter_case(settings.encoder, Path(folder))}
        context = TrainingContext(settings.model_copy(update=cased), data, workers, checkpoints)
        examples = workers.map(lambda share: _taught(teacher, share), data.train)
        labelled = [example.sentence for example in examples]
        if not any(sentence.spans for sentence in labelled):
            raise DemonerError("the teacher finds no entity in the raw text")
        trainer = context.trainer(labelled, [()] * len(labelled), "distilling")
        trainer.run(lambda step, _: [examples[index] for index in trainer.schedule.batch(step)])
    reports = {"metrics": {"dev": None, "test": None}, "history": context.history.report()}
    predictor = context.predictor(trainer.network, FixedSource(()))
    return TorchModel(predictor, context.vocabulary.tokenizer, settings.stored(), reports)


def _compare(
    teacher: Predictor, student: TorchModel, held: list[Sentence], dev: list[Sentence]
) -> dict[str, Standing]:
    """With `dev`, this also gives the student its scores and its calibration."""

    def entities(predictor: Predictor, records: list[Sentence]) -> Entities:
        return [item.entities for item in predictor.predict(records, title="comparing")]

    standings, wanted, gold = {}, None, [record.entities for record in dev]
    for name, predictor in (("teacher", teacher), ("student", student.predictor)):
        predictor.predict(held[:1])  # The first call is slower than any other.
        started = time.perf_counter()
        found = entities(predictor, held)
        speed = sum(len(item.offsets) for item in held) / (time.perf_counter() - started)
        wanted, tagged = wanted or found, entities(predictor, dev) if dev else []
        scores = score(gold, tagged) if dev else None
        standings[name] = Standing(
            speed, score(wanted, found)["f1"], scores["f1"] if scores else None
        )
    student.reports["metrics"]["dev"] = scores
    student.predictor = replace(student.predictor, calibration=Calibration.fitted(gold, tagged))
    return standings
