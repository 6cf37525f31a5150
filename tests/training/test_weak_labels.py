from dataclasses import replace

import pytest

import demoner
from demoner.io.labelled import read_labelled
from demoner.training.job import Job
from tests.helpers import EXAMPLE, TINY, same_weights

TRAIN, DEV, TEST = (read_labelled(EXAMPLE / f"{name}.conll") for name in ("train", "dev", "test"))
WEAK = [replace(item, spans=item.spans[:1]) for item in DEV]
QUICK = {"encoder": TINY, "learning_rate": 1e-3, "epochs": 1, "device": "cpu"}


@pytest.mark.parametrize("gold", [TRAIN, []], ids=["beside true labels", "alone"])
def test_weak_labels_are_trained_on_like_any_but_scored_sentences_stay_out(gold, tmp_path, caplog):
    shared = QUICK | {"test": TEST}
    demoner.train(**shared, train=gold or None, weak=WEAK + TEST[:2], output=tmp_path / "weak")
    demoner.train(**shared, train=gold + WEAK, output=tmp_path / "train")
    assert same_weights(tmp_path / "weak", tmp_path / "train")
    assert "leaving out 2 weak sentences" in caplog.text


def test_only_true_labels_are_held_out_by_folds_and_the_search(monkeypatch):
    scored, tag = [], Job.tag

    def watched(job, tagger, records, title=""):
        scored.extend(records)
        return tag(job, tagger, records, title)

    monkeypatch.setattr(Job, "tag", watched)
    demoner.train(**QUICK, train=TRAIN, weak=WEAK, folds=2, strategy="search", top_k=1)
    assert set(scored) == set(TRAIN)
    scored.clear()
    demoner.train(**QUICK, weak=WEAK, strategy="search", top_k=1)
    assert scored == []


def test_a_weak_type_that_training_lacks_is_refused_with_advice_that_works(cli, write):
    flags = ["--train", write("Ada B-PER\nleft O\n"), "--encoder", TINY, "--epochs", 1]
    flags += ["--weak", write("Bo B-PER\nin O\nOslo B-LOC\n", "weak.txt")]
    assert cli("train", *flags).refused("weak.txt, line 1", "--label-map LOC=O")
    done = cli("train", *flags, "--label-map", "LOC=O")
    assert done.code == 0 and "under 5 training mentions of PER (1)" in done.err
