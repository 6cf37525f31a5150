"""Training and choosing in a process of its own, so that the page stays quick."""

import os
import pickle
import subprocess
import sys
import threading
import time
from contextlib import suppress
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
from demoner.tagging.prediction import Predictor
from demoner.text.sentence import Entity, Sentence, labels_of
from demoner.text.terms import TermList
from demoner.training.data import load_data
from demoner.training.settling import settled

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
        self.job = job
        self._output = TemporaryFile()  # noqa: SIM115
        program = f"from {__name__} import work; work({os.getpid()})"
        with TemporaryFile() as pickled_job:
            pickle.dump(job, pickled_job)
            pickled_job.seek(0)
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", program],  # With -P, the user's files hide no module.
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                stdin=pickled_job,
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
            outcome = pickle.load(output)
        if isinstance(outcome, str):
            raise DemonerError(outcome)
        return outcome

    def stop(self) -> None:
        if not self.is_done:
            # In a Windows virtual environment, python.exe is a launcher, and its child works.
            with suppress(psutil.NoSuchProcess):
                for child in psutil.Process(self._process.pid).children(recursive=True):
                    child.kill()
            self._process.kill()
        self._process.wait()
        self._output.close()


def work(server_pid: int) -> None:
    """The job's own process: the job on standard input, and its outcome on standard output."""
    threading.Thread(target=_exit_when_gone, args=[server_pid], daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(10)
    output = sys.stdout.buffer
    sys.stdout = sys.stderr  # What a library prints must not mix with the result.
    outcome: Suggested | str
    try:
        with quiet():
            outcome = _suggest(pickle.load(sys.stdin.buffer))
    except Exception as error:
        outcome = first_line(error)
    pickle.dump(outcome, output)
    output.flush()


def _exit_when_gone(server_pid: int) -> None:
    """The server is watched by its id, since under a launcher it is not this process's parent."""
    with suppress(psutil.NoSuchProcess):
        server = psutil.Process(server_pid)
        while server.is_running() and server.status() != psutil.STATUS_ZOMBIE:
            time.sleep(1)
    os._exit(1)


def _suggest(job: Job) -> Suggested:
    predictor = _loaded(job, job.model) if job.model else _trained(job)
    predictions = predictor.predict(job.candidates)
    chosen = next_batch(job.candidates, predictions, _BATCH, job.labelled)
    return [(job.candidates[index], predictions[index].entities) for index in chosen]


def _loaded(job: Job, model: Path) -> Predictor:
    running = {key: value for key, value in job.settings.items() if key in RunSettings.model_fields}
    predictor = load(model, RunSettings(**running)).predictor
    return predictor.with_term_lists(_terms_of(job.terms, predictor.network.labels))


def _trained(job: Job) -> Predictor:
    from demoner.training.run import run

    settings = settled(resolve(**job.settings, train=job.labelled))
    data = replace(load_data(settings), terms=_terms_of(job.terms, labels_of(job.labelled)))
    return run(settings, data, job.save_in).predictor


def _terms_of(terms: tuple[TermList, ...], labels: list[str]) -> tuple[TermList, ...]:
    """A tagger cannot take terms of a type that has not been labelled yet."""
    restricted = [term_list.only(labels) for term_list in terms]
    return tuple(term_list for term_list in restricted if term_list)
