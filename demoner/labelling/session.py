"""One person's labelling: what comes next, what is suggested, and when to train."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from demoner.errors import DemonerError
from demoner.evaluation.scores import TypedSpan, typed_spans
from demoner.evidence.terms import listed_spans
from demoner.labelling.answers import Answers, id_of
from demoner.labelling.choosing import first_batch
from demoner.labelling.learner import Job, Learner
from demoner.labelling.progress import Progress
from demoner.text.labels import label_key, type_names
from demoner.text.sampling import fixed_sample
from demoner.text.sentence import Entity, Sentence, labels_of
from demoner.text.terms import TermList

BETWEEN_TRAININGS = 10
_BEFORE_REPLACING_A_MODEL = 25
_CANDIDATES = 300


class ConflictError(DemonerError):
    """The sentence was answered elsewhere since it was shown."""


class _Suggestion(NamedTuple):
    trained_on: int  # The number of labelled sentences that the tagger had learned from.
    entities: list[Entity]


class Session:
    """Sentences go by their `id_of`. `settings` are those of each training."""

    def __init__(
        self, pool: Sequence[Sentence], output: Path, types: Sequence[str], settings: dict[str, Any]
    ) -> None:
        self.answers = Answers(output)
        self.progress = Progress.read(output)
        self.progress.types = _merged_types(self.progress.types, types, labels_of(self.labelled))
        self.terms: tuple[TermList, ...] = ()
        self.learner: Learner | None = None
        self.problem = ""
        self.saved_in = ""
        self._pool = {id_of(sentence): sentence for sentence in pool}
        self._settings = settings
        self._queue: list[str] = []
        self._suggested: dict[str, _Suggestion] = {}
        self._until_training = BETWEEN_TRAININGS - len(self.labelled)

    @property
    def labelled(self) -> list[Sentence]:
        return list(self.answers.by_id.values())

    def left(self) -> list[str]:
        """The sentences that are neither labelled nor skipped."""
        skipped = set(self.progress.skipped)
        return [key for key in self._pool if key not in self.answers.by_id and key not in skipped]

    def sentence(self, key: str) -> Sentence:
        found = self.answers.by_id.get(key) or self._pool.get(key)
        if found is None:
            raise DemonerError("that sentence is not in this text; reload the page")
        return found

    def upcoming(self) -> str | None:
        left = self.left()
        is_left = set(left)
        self._queue = [key for key in self._queue if key in is_left]
        if not self._queue:
            keys = fixed_sample(left, 2 * _CANDIDATES, seed=len(left))
            chosen = first_batch([self._pool[key] for key in keys], 5, self.labelled)
            self._queue = [keys[index] for index in chosen]
        return self._queue[0] if self._queue else None

    def suggestions(self, key: str) -> list[Entity]:
        """The tagger's entities or, where none has seen the sentence, the terms in it."""
        if key in self._suggested:
            spelling = {label_key(name): name for name in self.progress.types}
            return [
                replace(entity, label=spelling.get(label_key(entity.label), entity.label))
                for entity in self._suggested[key].entities
            ]
        sentence = self.sentence(key)
        return [sentence.entity(span) for span in listed_spans(sentence, self.terms)]

    def answer(self, key: str, revision: str, spans: Sequence[TypedSpan]) -> None:
        """`revision` is that of the answer which the page showed, if it showed one."""
        self.answers.refresh()
        sentence = self.sentence(key)
        entities = self._checked_entities(sentence, spans)
        is_new = key not in self.answers.by_id
        if not is_new and entities == sentence.entities:
            return
        if revision != self.answers.revision(key):
            raise ConflictError("this sentence was just labelled in another tab")
        self.answers.put(sentence, entities)
        self._until_training -= 1
        self.progress.skipped = [other for other in self.progress.skipped if other != key]
        if is_new and key in self._suggested:
            suggested = typed_spans(self.suggestions(key))
            self.progress.count(self._suggested[key].trained_on, suggested, set(spans))
        self._save_progress()

    def skip(self, key: str) -> None:
        if key in self.left():
            self.progress.skipped.append(key)
            self._save_progress()

    def unskip(self) -> None:
        self.progress.skipped = []
        self._save_progress()

    def add_type(self, name: str) -> None:
        known = set(map(label_key, self.progress.types))
        self.progress.types += [new for new in type_names([name]) if label_key(new) not in known]
        self._save_progress()

    def start_from(self, model: Path) -> None:
        """Waits for the model's suggestions."""
        self._until_training = _BEFORE_REPLACING_A_MODEL - len(self.labelled)
        self._take_result(Learner(self._job(model=model)))

    def save_tagger(self) -> None:
        """Train on all the labels so far, into a new folder beside them."""
        if not labels_of(self.labelled):
            raise DemonerError("label at least one entity first")
        if self.learner and self.learner.job.save_in:
            return
        self.close()
        self._train(save_in=_unused_folder(f"{self.answers.path.with_suffix('')}-tagger"))

    def poll(self) -> None:
        """Take a finished training's result, and start the next if it is due."""
        if self.learner and self.learner.is_done:
            finished = self.learner
            self.learner = None
            try:
                self._take_result(finished)
            except DemonerError as error:
                self.problem = f"Training failed: {error}. Your labels are safe."
        is_due = self._until_training <= 0 and labels_of(self.labelled) and self.left()
        if is_due and not self.learner:
            self._train()

    def close(self) -> None:
        if self.learner:
            self.learner.stop()
        self.learner = None

    def _checked_entities(self, sentence: Sentence, spans: Sequence[TypedSpan]) -> list[Entity]:
        entities = []
        previous_end = 0
        for start, end, label in sorted(spans):
            text = sentence.text[start:end]
            if not previous_end <= start < end <= len(sentence.text) or text != text.strip():
                raise DemonerError("entities must lie in the sentence, and not overlap")
            if label not in self.progress.types:
                raise DemonerError(f"there is no type {label!r}")
            entities.append(Entity(start, end, text, label))
            previous_end = end
        return entities

    def _save_progress(self) -> None:
        self.progress.write(self.answers.path)

    def _job(self, model: Path | None = None, save_in: Path | None = None) -> Job:
        keys = fixed_sample(self.left(), _CANDIDATES, seed=len(self.labelled))
        candidates = [self._pool[key] for key in keys]
        return Job(self.labelled, candidates, self._settings, self.terms, model, save_in)

    def _train(self, save_in: Path | None = None) -> None:
        self.learner = Learner(self._job(save_in=save_in))
        self.problem = ""
        self._until_training = BETWEEN_TRAININGS

    def _take_result(self, learner: Learner) -> None:
        job = learner.job
        suggested = learner.result()
        trained_on = 0 if job.model else len(job.labelled)
        self._queue = [id_of(sentence) for sentence, _ in suggested]
        for sentence, entities in suggested:
            self._suggested[id_of(sentence)] = _Suggestion(trained_on, entities)
        if job.save_in:
            self.saved_in = str(job.save_in)


def _merged_types(stored: list[str], given: Sequence[str], in_labels: list[str]) -> list[str]:
    """A type keeps its place, which is its key in the page, and the labels' spelling of it."""
    merged = {}
    for name in (*stored, *given, *in_labels):
        merged[label_key(name)] = name
    return list(merged.values())


def _unused_folder(name: str) -> Path:
    folder = Path(name)
    number = 1
    while folder.exists():
        number += 1
        folder = Path(f"{name}-{number}")
    return folder
