"""One run of `distill`, from settings to a saved student."""

from pathlib import Path
from typing import Any

from demoner.errors import DemonerError
from demoner.runtime.storage import check_not_an_input
from demoner.runtime.workers import Workers, use_threads
from demoner.settings import RunSettings
from demoner.settings.distilling import DistillSettings
from demoner.store.folder import TorchModel
from demoner.store.loading import load
from demoner.store.manifest import read_manifest
from demoner.store.on_hub import locate
from demoner.training.checkpoints import Checkpoints
from demoner.training.distilling.raw_text import read_raw_text
from demoner.training.distilling.standings import Standing, compare
from demoner.training.distilling.student import student_settings
from demoner.training.distilling.teaching import teach
from demoner.training.job import Job
from demoner.training.output import reserved


def distil(
    given: DistillSettings, strategy: Any = None, template: Any = None
) -> tuple[TorchModel, dict[str, Standing]]:
    """`strategy` and `template` are the teacher's own functions, if it has any."""
    if given.model is None or given.unlabeled is None:
        raise DemonerError("give the teacher with --model, and raw text with --unlabeled")
    teacher_folder = locate(given.model, given.revision)
    output = Path(given.output) if given.output else None
    check_not_an_input(output, teacher_folder, given.encoder)
    use_threads(given.threads)
    workers = Workers(given.device)
    job = Job("distilling", workers, Checkpoints(output))

    with reserved(output, workers, overwrite=given.overwrite):
        running = RunSettings(device=given.device, threads=given.threads)
        model = load(teacher_folder, running, strategy, template)
        teacher = model.predictor.with_terms(given.terms, given)
        data, held_out = read_raw_text(given, teacher)
        settings = student_settings(given, model, teacher_folder, data.train)

        identity = data.identity(settings)
        identity["the teacher"] = read_manifest(teacher_folder).files
        with job.checkpoints.during(workers, identity, resume=given.resume):
            student = teach(teacher, settings, data, job)
            standings = compare(teacher, student, held_out, data.dev)
            if output:
                workers.on_first(lambda: student.save(output, overwrite=given.overwrite))
    return student, standings
