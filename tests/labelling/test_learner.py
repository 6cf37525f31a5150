"""The background job, where Python is started through a launcher as in a Windows venv."""

import sys
import time

import psutil
import pytest

from demoner.labelling.learner import Job, Learner
from tests.helpers import FIXTURES, sentence

JOB = Job([], [sentence("Ada King left New York .")], {}, (), FIXTURES / "models" / "export-v1")


@pytest.fixture
def launcher(write, monkeypatch):
    if sys.platform != "win32":  # The last line keeps the shell from replacing itself.
        script = write(f'#!/bin/sh\n"{sys.executable}" "$@"\nexit $?\n', "python")
        script.chmod(0o755)
        monkeypatch.setattr(sys, "executable", str(script))


def test_a_job_runs_under_a_launcher(launcher):
    ((_, entities),) = Learner(JOB).result()
    assert entities[0].text == "Ada King"


def test_stopping_a_job_ends_the_launchers_child_too(launcher):
    learner = Learner(JOB)
    while not (children := psutil.Process(learner._process.pid).children()):
        time.sleep(0.01)
    (worker,) = children
    worker.suspend()  # Now it cannot end of its own accord.
    learner.stop()
    try:
        for _ in range(1000):
            if worker.status() == psutil.STATUS_ZOMBIE:
                return
            time.sleep(0.01)
        worker.kill()
        pytest.fail("the job outlived its launcher")
    except psutil.NoSuchProcess:
        pass
