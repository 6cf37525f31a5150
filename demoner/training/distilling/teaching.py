"""The stages that turn a teacher into a student."""

from pathlib import Path
from tempfile import TemporaryDirectory

from demoner.runtime.reporting import notice, plural
from demoner.settings import Settings
from demoner.store.folder import TorchModel
from demoner.tagging.prediction import Predictor
from demoner.training.data import TrainingData
from demoner.training.distilling.student import with_letter_case
from demoner.training.job import Job
from demoner.training.pipeline import Pipeline
from demoner.training.stages.calibration import Calibrating
from demoner.training.stages.distilling import Distilling
from demoner.training.start import Start


def teach(teacher: Predictor, settings: Settings, data: TrainingData, job: Job) -> TorchModel:
    sentences = plural(len(data.train), "sentence")
    notice(f"distilling into {settings.encoder} on {sentences}, on {job.workers.describe()}")
    # Windows cannot delete the weights while they are mapped into memory.
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        encoder = with_letter_case(settings.encoder, Path(folder))
        start = Start(settings.model_copy(update={"encoder": encoder}), data, job.workers.device)
        pipeline = Pipeline.of(start, [Distilling, Calibrating], settings, data)
        student = pipeline.apply(teacher, data, job)
    job.reports["history"] = job.history.report()
    return TorchModel(student, start.vocabulary.tokenizer, settings.stored(), job.reports)
