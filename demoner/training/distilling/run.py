"""One run of `distill`, from settings to a saved student."""

from pathlib import Path
from typing import Any

from demoner.base.choice import ChosenTagger
from demoner.errors import DemonerError
from demoner.runtime.storage import check_not_an_input
from demoner.runtime.workers import Workers, use_threads
from demoner.settings.distilling import DistillSettings
from demoner.store.folder import TorchModel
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
    if given.unlabeled is None:
        raise DemonerError("give raw text for the teacher to label, with --unlabeled")
    chosen = ChosenTagger(given, strategy, template)
    output = Path(given.output) if given.output else None
    check_not_an_input(output, chosen.folder, given.encoder)
    use_threads(given.threads)
    workers = Workers(given.device)
    job = Job("distilling", workers, Checkpoints(output))

    with reserved(output, workers, overwrite=given.overwrite):
        model = chosen.load()
        teacher = model.predictor
        data, held_out = read_raw_text(given, teacher)
        settings = student_settings(given, model, chosen.folder, data.train)

        identity = data.identity(settings)
        identity["the teacher"] = chosen.identity()
        with job.checkpoints.during(workers, identity, resume=given.resume):
            student = teach(teacher, settings, data, job)
            standings = compare(teacher, student, held_out, data.dev)
            if output:
                workers.on_first(lambda: student.save(output, overwrite=given.overwrite))
    return student, standings
