"""The two ways to extend training: a stage, and a start."""

import pytest
import torch

import demoner
from demoner import Tagger
from demoner.settings import resolve
from demoner.text.terms import TermList
from demoner.training import stages
from demoner.training.data import load_data
from demoner.training.pipeline import Pipeline, Stage
from demoner.training.start import Start
from tests.helpers import EXAMPLE, TINY, sentence

QUICK = {"train": EXAMPLE / "train.conll", "encoder": TINY, "epochs": 1}


class RememberMentions(Stage):
    """The training mentions become terms."""

    def apply(self, tagger, data, job):
        by_type = {}
        for item in data.train:
            for entity in item.entities:
                by_type.setdefault(entity.label, []).append(entity.text)
        return tagger.with_term_lists([TermList(by_type)])


@pytest.fixture
def add_stage():
    """As a line in the table would, before the last stage."""
    before = list(stages.STAGES)
    yield lambda kind: stages.STAGES.insert(-1, kind)
    stages.STAGES[:] = before


def test_a_stage_in_the_table_is_applied_scored_cross_validated_and_saved(add_stage, tmp_path):
    data = [sentence(f"we saw the [old|X] one {number} times") for number in range(4)]
    data += [sentence(f"[{word}|Y] left") for word in ("Ada", "Bo", "Cy", "Di")]
    applied = []

    class Watched(RememberMentions):
        def apply(self, tagger, data, job):
            applied.append((job.name, len(data.train)))
            return super().apply(tagger, data, job)

    add_stage(Watched)
    dev = [sentence("[old|Y] left")]
    demoner.train(**QUICK | {"train": data}, dev=dev, folds=2, output=tmp_path / "model")
    assert applied == [("training", 8), ("fold 1 of 2", 4), ("fold 2 of 2", 4)]
    tagger = Tagger.from_pretrained(tmp_path / "model")
    assert tagger._model.predictor.terms[0].by_type["Y"] == ["Ada", "Bo", "Cy", "Di"]
    assert tagger.metrics["dev"]["per_type"]["Y"]["recall"] == 0  # The term makes "old" an X.


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, ["FineTuning"]),
        ({"strategy": "search", "folds": 2}, ["Search", "Calibrating"]),
        ({"unlabeled": ["It rained."], "retype": True}, ["FineTuning", "Retyping", "SelfTraining"]),
        ({"unlabeled": ["It rained."], "rounds": 0}, ["FineTuning"]),
    ],
    ids=str,
)
def test_only_the_wanted_stages_are_made(given, expected):
    settings = resolve(**QUICK, **given)
    data = load_data(settings)
    pipeline = Pipeline.of(
        Start(settings, data, torch.device("cpu")), stages.STAGES, settings, data
    )
    assert [type(stage).__name__ for stage in pipeline.stages] == expected


def test_another_start_gives_every_tagger_its_first_weights(monkeypatch):
    started = []

    class Marked(Start):
        def set_first_weights(self, network, data, demos):
            started.append(len(data.train))
            network.head.start_from(torch.zeros_like(network.head.weight), torch.arange(17.0))

    monkeypatch.setattr("demoner.training.run.Start", Marked)
    still = {"head_learning_rate": 1e-12, "outside_bias": 0}
    tagger = demoner.train(**QUICK, **still, strategy="search", top_k=1)
    assert started[-2:] == [20, 25]  # The search holds out five sentences.
    assert tagger._model.predictor.network.head.bias.tolist() == pytest.approx(range(17), abs=1e-6)
