"""Training and choosing in a process of its own, so that the page stays quick."""

import os
import pickle
import subprocess
import sys
import threading
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import psutil

from demoner.errors import DemonerError, first_line
from demoner.labelling.choosing import next_batch
from demoner.runtime.reporting import quiet
from demoner.settings import RunSettings, resolve
from demoner.store.loading import load
from demoner.text.schemes import OUTSIDE
from demoner.text.sentence import Entity, Sentence, labels_of
from demoner.text.terms import TermList
from demoner.training.data import load_data, settled

_BATCH = 60

# The sentences to label next, each with its suggestions.
Suggested = list[tuple[Sentence, list[Entity]]]


@dataclass(frozen=True)
class Job:
    """Train with `settings`, or else load `model`. Then choose among the `candidates`."""

    labelled: list[Sentence]
    candidates: list[Sentence]
    settings: dict[str, Any]
    terms: tuple[TermList, ...]
    model: Path | None = None
    save_in: Path | None = None


class Learner:
    """One running job. Its files have no names, so a kill leaves nothing behind."""

    def __init__(self, job: Job) -> None:
        self.job, self._output = job, TemporaryFile()  # noqa: SIM115
        with TemporaryFile() as given:
            pickle.dump(job, given)
            given.seek(0)
            program = f"from {__name__} import work; work({os.getpid()})"
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", program],  # With -P, the user's files hide no module.
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                stdin=given,
                stdout=self._output,
                start_new_session=True,  # Ctrl-C is for the server, which then stops this.
            )

    @property
    def is_done(self) -> bool:
        return self._process.poll() is not None

    def result(self) -> Suggested:
        """Waits for the job to end."""
        with self._output as output:
            if status := self._process.wait():
                raise DemonerError(f"the training was ended with status {status}")
            output.seek(0)
            if isinstance(found := pickle.load(output), str):
                raise DemonerError(found)
        return found

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._output.close()


def work(server: int) -> None:
    """The job's own process: a job on standard input, and its result on standard output."""

    def end_with_the_server() -> None:
        while psutil.Process().ppid() == server:
            threading.Event().wait(1)
        os._exit(1)

    threading.Thread(target=end_with_the_server, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(10)
    output, sys.stdout = sys.stdout.buffer, sys.stderr
    try:
        with quiet():
            found: Suggested | str = _run(pickle.load(sys.stdin.buffer))
    except Exception as error:
        found = first_line(error)
    pickle.dump(found, output)
    output.flush()


def _run(job: Job) -> Suggested:
    if job.model:
        model = load(job.model, RunSettings(**_only(job.settings, RunSettings.model_fields)))
        own = _terms_of(job.terms, model.predictor.network.labels)
        predictor = replace(model.predictor, terms=model.predictor.terms + own)
    else:
        from demoner.training.run import run

        settings = settled(resolve(**job.settings, train=job.labelled))
        data = replace(load_data(settings), terms=_terms_of(job.terms, labels_of(job.labelled)))
        predictor = run(settings, data, job.save_in).predictor
    found = predictor.predict(job.candidates)
    chosen = next_batch(job.candidates, found, _BATCH, job.labelled)
    return [(job.candidates[index], found[index].entities) for index in chosen]


def _only(values: dict[str, Any], keys: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if key in keys}


def _terms_of(terms: tuple[TermList, ...], labels: list[str]) -> tuple[TermList, ...]:
    """A tagger cannot take terms of a type that has not been labelled yet."""
    kept = (_only(one.by_type, [*labels, OUTSIDE]) for one in terms)
    return tuple(TermList(by_type) for by_type in kept if by_type)
