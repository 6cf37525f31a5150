"""Where a training runs, and where it is recorded."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from demoner.evaluation.scores import Scores, score
from demoner.runtime.workers import Workers
from demoner.tagging.prediction import Predictor
from demoner.text.sentence import Entity, Sentence
from demoner.training.checkpoints import Checkpoints
from demoner.training.history import History


def _empty_reports() -> dict[str, Any]:
    return {"metrics": {"dev": None, "test": None}}


@dataclass(frozen=True)
class Job:
    """`name` titles the progress bar and names the checkpoint, so each training needs its own.

    Each of `reports` is saved in the model folder, as the JSON file of that name.
    """

    name: str
    workers: Workers
    checkpoints: Checkpoints = field(default_factory=Checkpoints)
    history: History = field(default_factory=History)
    reports: dict[str, Any] = field(default_factory=_empty_reports)

    def named(self, name: str) -> "Job":
        """For a further training of the same tagger."""
        return replace(self, name=name)

    def aside(self, name: str) -> "Job":
        """For a tagger that is not kept, and so stays out of the history and the reports."""
        return Job(name, self.workers, self.checkpoints)

    def alone(self) -> "Job":
        """On this process only, even inside a distributed launch."""
        return replace(self, workers=self.workers.alone())

    def remembered(self, compute: Callable[[], Any]) -> Any:
        """`compute`'s result, as JSON. A resumed run reads it instead of computing it again."""
        return self.checkpoints.remembered(self.name, compute, write=self.workers.rank == 0)

    def tag(
        self, tagger: Predictor, records: Sequence[Sentence], title: str = ""
    ) -> list[list[Entity]]:
        return [found.entities for found in tagger.predict(records, self.workers, title)]

    def score(self, tagger: Predictor, records: Sequence[Sentence], title: str = "") -> Scores:
        gold = [record.all_entities for record in records]
        return score(gold, self.tag(tagger, records, title))
