"""One run, from settings to a scored and saved model."""

from dataclasses import replace
from pathlib import Path

from demoner.runtime.reporting import notice, plural
from demoner.runtime.storage import check_not_an_input
from demoner.runtime.workers import Workers, use_threads
from demoner.settings import Settings
from demoner.store.folder import TorchModel
from demoner.store.location import fresh_destination
from demoner.training.augmentation.term_screening import plausible_terms
from demoner.training.base_start import BaseStart
from demoner.training.checkpoints import Checkpoints
from demoner.training.data import TrainingData
from demoner.training.history import check_tracker
from demoner.training.job import Job
from demoner.training.output import reserved
from demoner.training.pipeline import Pipeline
from demoner.training.stages import STAGES
from demoner.training.start import Start


def run(
    settings: Settings, data: TrainingData, output: Path | None, workers: Workers | None = None
) -> TorchModel:
    workers = workers or Workers(settings.device)
    check_tracker(settings.log_with)
    check_not_an_input(output, settings.source, settings.encoder, settings.retrieval_model)
    use_threads(settings.threads)
    job = Job("training", workers, Checkpoints(output))
    log_folder = Path(f"{output or fresh_destination()}.logs")

    with reserved(output, workers, overwrite=settings.overwrite):
        kind_of_start = BaseStart if settings.uses_base else Start
        start = kind_of_start(settings, data, workers.device)
        pipeline = Pipeline.of(start, STAGES, settings, data)
        with job.checkpoints.during(workers, data.identity(settings), resume=settings.resume):
            with job.history.logged(settings.log_with, log_folder):
                model = _train_and_score(pipeline, settings, data, job)
            if output:
                workers.on_first(lambda: model.save(output, overwrite=settings.overwrite))
    return model


def _train_and_score(
    pipeline: Pipeline, settings: Settings, data: TrainingData, job: Job
) -> TorchModel:
    _announce(settings, data, job.workers)
    start = pipeline.start
    if data.terms:
        terms = plausible_terms(start.network(), data.terms, data.word_style, settings.seed)
        data = replace(data, trained_terms=terms)
    tagger = pipeline.train(data, job)
    if data.test:
        job.reports["metrics"]["test"] = job.score(tagger, data.test, "scoring test")
    job.reports["history"] = job.history.report()
    stored = settings.model_copy(update={"base": start.base}).stored()
    return TorchModel(tagger, start.vocabulary.tokenizer, stored, job.reports)


def _announce(settings: Settings, data: TrainingData, workers: Workers) -> None:
    sentences = plural(len(data.trained_on), "sentence")
    if data.weak:
        sentences += f" ({len(data.weak):,} weakly labelled)"
    types = plural(len(data.labels), "type")
    precision = workers.training_precision(settings.precision)
    notice(f"training on {sentences} with {types}, on {workers.describe()} in {precision}")
    if settings.keeps_best and not data.dev:
        notice("no dev data to choose an epoch on: keeping the last")
