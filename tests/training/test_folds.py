import json
from dataclasses import replace

import pytest

import demoner
from demoner.evaluation.intervals import f1_interval
from demoner.io.labelled import read_labelled
from demoner.settings import resolve
from demoner.training import folds
from demoner.training.checkpoints import Checkpoints
from demoner.training.data import load_data
from demoner.training.folds import assign_folds
from demoner.training.pipeline import Pipeline
from tests.helpers import EXAMPLE, TINY, sentence

TRAIN = EXAMPLE / "train.conll"
QUICK = {"encoder": TINY, "epochs": 1}


def document(name):
    text = f"{name} left. It rained on {name}. Thank you."
    return {"text": text, "entities": [{"start": 0, "end": len(name), "label": "PER"}]}


def test_cross_validation_scores_each_sentence_once(tmp_path):
    demoner.train(**QUICK, train=TRAIN, folds=3, output=tmp_path / "model")
    report = json.loads((tmp_path / "model" / "folds.json").read_text())
    supports = sum(scores["support"] for scores in report["per_type"].values())
    mention_count = sum(len(item.spans) for item in read_labelled(TRAIN))
    assert (report["sentences"], supports) == (25, mention_count)
    assert report["f1_interval"][0] <= report["f1"] <= report["f1_interval"][1]


def test_copies_share_a_fold():
    sentences = [replace(sentence(f"w{n % 6}"), origin=f"line {n}") for n in range(12)]
    assigned = assign_folds(sentences, 3, 0)
    assert assigned[:6] == assigned[6:] and sorted(assigned[:6]) == [0, 0, 1, 1, 2, 2]


def test_intervals_match_the_binomial():
    right, wrong = sentence("[a|X] b").entities, sentence("a [b|X]").entities
    interval = f1_interval([right] * 100, [right, wrong] * 50, "X")
    assert interval == pytest.approx([0.402, 0.598], abs=0.015)


def test_a_fold_learns_from_no_sentence_of_the_documents_that_it_is_scored_on(monkeypatch):
    trained_on, train = [], Pipeline.train

    def watched(pipeline, data, job, demos=None):
        if job.name.startswith("fold"):
            trained_on.append([item.text for item in data.train])
        return train(pipeline, data, job, demos)

    monkeypatch.setattr(Pipeline, "train", watched)
    demoner.train(**QUICK, train=[document("Ada"), document("Eve")], folds=2)
    assert sorted(trained_on) == [
        ["Ada left.", "It rained on Ada."],
        ["Eve left.", "It rained on Eve."],
    ]


def test_too_few_documents_are_divided_with_a_warning(caplog):
    sentences = load_data(resolve(train=[document("Ada")])).train
    assert sorted(assign_folds(sentences, 3, 0)) == [0, 1, 2]
    assert "fewer documents than the 3 folds" in caplog.text


def test_a_finished_fold_leaves_no_checkpoint_of_any_of_its_trainings(tmp_path, monkeypatch):
    left, report = [], folds.folds_report

    def watched(*arguments):
        left.extend(path.name for path in tmp_path.glob(".model.checkpoint/fold*"))
        return report(*arguments)

    monkeypatch.setattr(Checkpoints, "is_due", lambda *_: True)
    monkeypatch.setattr("demoner.training.stages.calibration.folds_report", watched)
    raw = {"unlabeled": EXAMPLE / "dev.conll", "rounds": 1, "demo_refresh": 1}
    demoner.train(**QUICK, **raw, train=TRAIN, folds=2, output=tmp_path / "model")
    assert sorted(left) == ["fold 1 of 2.json", "fold 2 of 2.json"]
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
