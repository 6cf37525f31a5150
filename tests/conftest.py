import os
from dataclasses import dataclass

import pytest
from hypothesis import settings

import demoner
from demoner.cli import main
from tests.encoders import folder_of  # noqa: F401
from tests.helpers import EXAMPLE, TINY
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


def trained_on_the_example(tmp_path_factory, **settings):
    output = tmp_path_factory.mktemp("trained") / "model"
    rates = {"learning_rate": 1e-3, "head_learning_rate": 1e-2}  # The tiny encoder needs more.
    demoner.train(encoder=TINY, output=output, threads=1, **rates, **settings)
    return output


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """The folder of a tiny tagger that has learned the example corpus, by the default strategy."""
    return trained_on_the_example(tmp_path_factory)


@pytest.fixture(scope="session")
def base(tmp_path_factory):
    """The folder of a tiny base, which has learned to find the example corpus' types by name."""
    output = tmp_path_factory.mktemp("pretrained") / "base"
    flags = ["--encoder", TINY, "--steps", "120", "--learning-rate", "5e-3", "--threads", "1"]
    train = str(EXAMPLE / "train.conll")
    assert main(["pretrain", "--train", train, "--output", str(output), *flags]) == 0
    return output


@pytest.fixture(scope="session")
def tagger(model):
    return demoner.Tagger.from_pretrained(model)


@pytest.fixture(scope="session")
def popular_model(tmp_path_factory):
    """The same, but shown a demonstration."""
    return trained_on_the_example(tmp_path_factory, strategy="popular")


@pytest.fixture(scope="session")
def popular_tagger(popular_model):
    return demoner.Tagger.from_pretrained(popular_model)
