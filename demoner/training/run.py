"""One run, from settings to a scored and saved model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from demoner.corpus.sentence import Sentence
from demoner.reporting import notice, plural
from demoner.settings import Settings
from demoner.storage import check_not_an_input
from demoner.tagger import folder
from demoner.tagger.demos import choose_demos
from demoner.tagger.location import check_destination, fresh_destination
from demoner.tagger.prediction import Predictor
from demoner.training.checkpoints import Checkpoints
from demoner.training.data import Data
from demoner.training.folds import cross_validate
from demoner.training.history import check_tracker
from demoner.training.job import Job
from demoner.training.search import Trial, fit_by_search
from demoner.training.self_training import self_train
from demoner.workers import Workers, use_threads


def run(
    settings: Settings, data: Data, output: Path | None, workers: Workers | None = None
) -> folder.Model:
    workers = workers or Workers(settings.device)
    check_tracker(settings.log_with)
    check_not_an_input(output, settings.source, settings.encoder, settings.retrieval_model)
    use_threads(settings.threads)
    checkpoints = Checkpoints(output)
    if output:
        workers.on_first(lambda: check_destination(output, overwrite=settings.overwrite))
    job = Job(settings, data, workers, checkpoints)
    workers.on_first(lambda: checkpoints.begin(data.identity(settings), resume=settings.resume))
    try:
        with job.history.logged(settings.log_with, Path(f"{output or fresh_destination()}.logs")):
            model = _train_and_score(job)
        if output:
            workers.on_first(lambda: folder.save(model, output, overwrite=settings.overwrite))
    except BaseException:
        checkpoints.remove_if_unused()
        raise
    workers.on_first(checkpoints.remove)
    return model


def _fit(job: Job, sentences: Sequence[Sentence], stage: str) -> tuple[Predictor, list[Trial]]:
    data = job.data
    if job.settings.strategy == "search":
        predictor, trials = fit_by_search(job, sentences, data.dev, stage)
    else:
        demos = choose_demos(job.settings, data.demos or sentences, job.render, job.workers.device)
        predictor, trials = job.fit(sentences, data.dev, demos, stage), []
    if data.unlabeled:
        self_train(job, predictor, sentences, stage)
    return predictor, trials


def _train_and_score(job: Job) -> folder.Model:
    settings, data = job.settings, job.data
    notice(
        f"training on {plural(len(data.train), 'sentence')} with {plural(len(data.labels), 'type')}"
        f", on {job.workers.describe()} in {job.workers.training_precision(settings.precision)}"
    )
    if settings.keep == "best" and not data.dev:
        notice("no dev data to choose an epoch on: keeping the last")
    reports: dict[str, Any] = {}
    if settings.folds:
        reports["folds"] = cross_validate(
            job, settings.folds, lambda *part: _fit(job.aside(), *part)[0]
        )
    predictor, trials = _fit(job, data.train, "training")
    if trials:
        reports["search"] = trials
    reports["metrics"] = {
        role: predictor.score(records, job.workers, f"scoring {role}") if records else None
        for role, records in (("dev", data.dev), ("test", data.test))
    }
    if dev := reports["metrics"]["dev"]:
        job.history.add(dev_f1=dev["f1"])
    reports["history"] = job.history.report()
    return folder.Model(predictor, job.vocabulary.tokenizer, settings.stored(), reports)
