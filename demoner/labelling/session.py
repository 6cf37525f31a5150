"""One person's labelling: what comes next, what is suggested, and when to train."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from demoner.errors import DemonerError
from demoner.evidence.terms import longest_matches
from demoner.labelling.answers import Answers, id_of
from demoner.labelling.choosing import first_batch
from demoner.labelling.learner import Job, Learner
from demoner.labelling.progress import Progress
from demoner.text.labels import label_key, type_names
from demoner.text.sampling import fixed_sample
from demoner.text.schemes import OUTSIDE
from demoner.text.sentence import Entity, Sentence, Span, labels_of
from demoner.text.terms import TermList

BETWEEN_TRAININGS = 10
_BEFORE_REPLACING_A_MODEL = 25
_CANDIDATES = 300


class ConflictError(DemonerError):
    """The sentence was answered elsewhere since it was shown."""


class Session:
    """`settings` are those of each training."""

    def __init__(
        self, pool: Sequence[Sentence], output: Path, types: Sequence[str], settings: dict[str, Any]
    ) -> None:
        self.answers, self.progress = Answers(output), Progress.read(output)
        self._pool, self._settings = {id_of(sentence): sentence for sentence in pool}, settings
        self.terms: tuple[TermList, ...] = ()
        self.learner: Learner | None = None
        self.problem, self.saved_in = "", ""
        self._queue: list[str] = []
        # For each sentence: the number of sentences that its tagger knew, and what it found.
        self._suggested: dict[str, tuple[int, list[Entity]]] = {}
        self._until_training = BETWEEN_TRAININGS - len(self.labelled)
        # A type keeps the spelling that the labels already have, and the key that it had.
        spelled = {label_key(name): name for name in (*types, *labels_of(self.labelled))}
        known = (*self.progress.types, *types, *spelled.values())
        self.progress.types = list(
            {label_key(n): spelled.get(label_key(n), n) for n in known}.values()
        )

    @property
    def labelled(self) -> list[Sentence]:
        return list(self.answers.by_id.values())

    def left(self) -> list[str]:
        skipped = set(self.progress.skipped)
        return [key for key in self._pool if key not in self.answers.by_id and key not in skipped]

    def sentence(self, key: str) -> Sentence:
        if not (found := self.answers.by_id.get(key) or self._pool.get(key)):
            raise DemonerError("that sentence is not in this text; reload the page")
        return found

    def upcoming(self) -> str | None:
        left = self.left()
        self._queue = list(filter(set(left).__contains__, self._queue))
        if not self._queue:
            keys = fixed_sample(left, 2 * _CANDIDATES, len(left))
            chosen = first_batch([self._pool[key] for key in keys], 5, self.labelled)
            self._queue = [keys[index] for index in chosen]
        return next(iter(self._queue), None)

    def suggestions(self, key: str) -> list[Entity]:
        if key in self._suggested:
            spelled = {label_key(name): name for name in self.progress.types}
            found = self._suggested[key][1]
            return [replace(e, label=spelled.get(label_key(e.label), e.label)) for e in found]
        sentence = self.sentence(key)
        matches = [match for match, _ in longest_matches(sentence, self.terms)]
        spans = [Span(one.start, one.end, one.labels[0]) for one in matches]
        return [sentence.entity(span) for span in spans if span.label != OUTSIDE]

    def answer(self, key: str, revision: str, spans: Sequence[tuple[int, int, str]]) -> None:
        self.answers.refresh()
        sentence, free, entities = self.sentence(key), 0, []
        for start, end, label in sorted(spans):
            text = sentence.text[start:end]
            if not (free <= start < end <= len(sentence.text) and text == text.strip()):
                raise DemonerError("entities must lie in the sentence, and not overlap")
            if label not in self.progress.types:
                raise DemonerError(f"there is no type {label!r}")
            entities.append(Entity(start, end, text, label))
            free = end
        is_new = key not in self.answers.by_id
        if not is_new and entities == sentence.entities:
            return
        if revision != self.answers.revision(key):
            raise ConflictError("this sentence was just labelled in another tab")
        self.answers.put(sentence, entities)
        self._until_training -= 1
        self.progress.skipped = [other for other in self.progress.skipped if other != key]
        if is_new and key in self._suggested:
            suggested = {(e.start, e.end, e.label) for e in self.suggestions(key)}
            self.progress.count(self._suggested[key][0], {*suggested}, {*spans})
        self._keep_progress()

    def skip(self, key: str) -> None:
        if key in self.left():
            self.progress.skipped.append(key)
            self._keep_progress()

    def unskip(self) -> None:
        self.progress.skipped = []
        self._keep_progress()

    def add_type(self, name: str) -> None:
        known = set(map(label_key, self.progress.types))
        self.progress.types += [one for one in type_names([name]) if label_key(one) not in known]
        self._keep_progress()

    def start_from(self, model: Path) -> None:
        """Waits for the model's suggestions."""
        self._until_training = _BEFORE_REPLACING_A_MODEL - len(self.labelled)
        self._take(Learner(self._job(model=model)))

    def save_tagger(self) -> None:
        """Train on all the labels so far, into a new folder beside them."""
        if not labels_of(self.labelled):
            raise DemonerError("label at least one entity first")
        if self.learner and self.learner.job.save_in:
            return
        self.close()
        stem = f"{self.answers.path.with_suffix('')}-tagger"
        folders = (
            Path(f"{stem}-{number}" if number > 1 else stem) for number in itertools.count(1)
        )
        self._train(save_in=next(folder for folder in folders if not folder.exists()))

    def attend(self) -> None:
        """Take a finished training's result, and start the next if it is due."""
        if self.learner and self.learner.is_done:
            learner, self.learner = self.learner, None
            try:
                self._take(learner)
            except DemonerError as error:
                self.problem = f"Training failed: {error}. Your labels are safe."
        is_due = self._until_training <= 0 and labels_of(self.labelled) and self.left()
        if is_due and not self.learner:
            self._train()

    def close(self) -> None:
        if self.learner:
            self.learner.stop()
        self.learner = None

    def _keep_progress(self) -> None:
        self.progress.write(self.answers.path)

    def _job(self, **more: Any) -> Job:
        candidates = fixed_sample(self.left(), _CANDIDATES, len(self.labelled))
        sentences = [self._pool[key] for key in candidates]
        return Job(self.labelled, sentences, self._settings, self.terms, **more)

    def _train(self, save_in: Path | None = None) -> None:
        self.learner, self.problem = Learner(self._job(save_in=save_in)), ""
        self._until_training = BETWEEN_TRAININGS

    def _take(self, learner: Learner) -> None:
        job, found = learner.job, learner.result()
        trained_on = 0 if job.model else len(job.labelled)
        self._queue = [id_of(sentence) for sentence, _ in found]
        self._suggested |= {id_of(item): (trained_on, entities) for item, entities in found}
        self.saved_in = str(job.save_in or self.saved_in)
