"""One run, from settings to a scored and saved model."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from demoner.demonstrations.strategies import strategy_named
from demoner.evaluation.calibration import Calibration
from demoner.evaluation.scores import score
from demoner.model.demo_source import demo_source_for
from demoner.runtime.reporting import notice, plural
from demoner.runtime.storage import check_not_an_input
from demoner.runtime.workers import Workers, use_threads
from demoner.settings import Settings
from demoner.store import folder
from demoner.store.location import check_destination, fresh_destination
from demoner.tagging.prediction import Predictor
from demoner.text.sentence import Entity, Sentence
from demoner.training.checkpoints import Checkpoints
from demoner.training.context import TrainingContext
from demoner.training.data import TrainingData
from demoner.training.folds import cross_validate, folds_report
from demoner.training.history import check_tracker
from demoner.training.search import Trial, fit_by_search
from demoner.training.self_training import self_train
from demoner.training.weak_labels import learn_from_weak


def run(
    settings: Settings, data: TrainingData, output: Path | None, workers: Workers | None = None
) -> folder.TorchModel:
    workers = workers or Workers(settings.device)
    check_tracker(settings.log_with)
    check_not_an_input(output, settings.source, settings.encoder, settings.retrieval_model)
    use_threads(settings.threads)
    checkpoints = Checkpoints(output)
    if output:
        workers.on_first(lambda: check_destination(output, overwrite=settings.overwrite))
    context = TrainingContext(settings, data, workers, checkpoints)
    with checkpoints.during(workers, data.identity(settings), resume=settings.resume):
        with context.history.logged(
            settings.log_with, Path(f"{output or fresh_destination()}.logs")
        ):
            model = _train_and_score(context)
        if output:
            workers.on_first(lambda: model.save(output, overwrite=settings.overwrite))
    return model


def _fit(
    context: TrainingContext, sentences: Sequence[Sentence], stage: str
) -> tuple[Predictor, list[Trial]]:
    data = context.data
    if strategy_named(context.settings.strategy).is_searched:
        predictor, trials = fit_by_search(context, sentences, data.dev, stage)
    else:
        source = demo_source_for(
            context.settings, data.pool(context.settings, sentences), context.render
        )
        predictor, trials = context.fit(sentences, data.dev, source, stage), []
    predictor = replace(predictor, retyper=context.retyper(sentences))
    if data.weak:
        learn_from_weak(context, predictor, sentences if data.has_gold else [], stage)
    if data.unlabeled and context.settings.rounds:
        self_train(context, predictor, sentences, stage)
    return predictor, trials


def _train_and_score(context: TrainingContext) -> folder.TorchModel:
    settings, data, workers = context.settings, context.data, context.workers
    notice(
        f"training on {plural(len(data.train), 'sentence')} with {plural(len(data.labels), 'type')}"
        f", on {workers.describe()} in {workers.training_precision(settings.precision)}"
    )
    if settings.keeps_best and not data.dev:
        notice("no dev data to choose an epoch on: keeping the last")
    reports: dict[str, Any] = {}
    gold: list[Sequence[Entity]] = []
    found: list[Sequence[Entity]] = []
    if settings.folds:
        gold, found = map(
            list,
            cross_validate(context, settings.folds, lambda *part: _fit(context.aside(), *part)[0]),
        )
        reports["folds"] = folds_report(gold, found, settings.folds)
    predictor, trials = _fit(context, data.train, "training")
    if trials:
        reports["search"] = trials
    reports["metrics"] = {"dev": None, "test": None}
    if data.dev:
        true = [sentence.entities for sentence in data.dev]
        tagged = [item.entities for item in predictor.predict(data.dev, workers, "scoring dev")]
        reports["metrics"]["dev"] = score(true, tagged)
        gold, found = [*gold, *true], [*found, *tagged]
    if data.test:
        reports["metrics"]["test"] = predictor.score(data.test, workers, "scoring test")
    if gold:
        predictor = replace(predictor, calibration=Calibration.fitted(gold, found))
        if predictor.calibration is None:
            notice("too few entities were found in held-out sentences to calibrate the scores")
    if dev := reports["metrics"]["dev"]:
        context.history.add(dev_f1=dev["f1"])
    reports["history"] = context.history.report()
    return folder.TorchModel(predictor, context.vocabulary.tokenizer, settings.stored(), reports)
