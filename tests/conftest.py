import os
from dataclasses import dataclass

import pytest
from hypothesis import settings

import demoner
from demoner.cli import main
from tests.encoders import folder_of  # noqa: F401
from tests.helpers import TINY
from tests.mock_server import server  # noqa: F401

if "PYTEST_XDIST_WORKER" in os.environ:  # The workers have the cores between them.
    os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    def refused(self, *words):
        last = self.err.strip().split("\n")[-1]
        return (
            self.code == 2 and last.startswith("demoner: error") and all(w in last for w in words)
        )


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return Outcome(code, *capsys.readouterr())

    return run


@pytest.fixture
def write(tmp_path):
    def write_file(content, name="data.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """The folder of a tiny tagger that has learned the example corpus."""
    output = tmp_path_factory.mktemp("trained") / "model"
    demoner.train(
        strategy="popular",
        encoder=TINY,
        learning_rate=1e-3,
        head_learning_rate=1e-2,
        output=output,
        threads=1,
    )
    return output


@pytest.fixture(scope="session")
def tagger(model):
    return demoner.Tagger.from_pretrained(model)
