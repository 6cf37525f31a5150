from dataclasses import replace

import pytest

import demoner
from demoner import Span
from demoner.io.readers import read_labelled
from demoner.training.weak_labels import mended
from tests.helpers import EXAMPLE, TINY

TRAIN, DEV, TEST = (read_labelled(EXAMPLE / f"{name}.conll") for name in ("train", "dev", "test"))
QUICK = {"encoder": TINY, "learning_rate": 1e-3, "epochs": 5, "rounds": 2, "test": TEST}


def test_a_missing_label_is_o_only_where_the_tagger_is_sure_of_that():
    guessed = [Span(0, 2, "ORG"), Span(3, 4, "LOC"), Span(5, 6, "LOC")]
    spans, unsure = mended([Span(0, 1, "PER")], (guessed, [1, 1, 1, 0.99, 0.5, 0.6, 1]))
    assert spans == (Span(0, 1, "PER"), Span(3, 4, "LOC")) and unsure == {1, 4, 5}


@pytest.mark.parametrize("gold", [{"train": TRAIN}, {}], ids=["beside gold", "alone"])
def test_weak_labels_train_a_tagger_and_scored_sentences_stay_out(gold, caplog):
    weak = [replace(item, spans=item.spans[:1]) for item in DEV] + TEST[:2]
    tagger = demoner.train(**QUICK, **gold, weak=weak)
    assert tagger.metrics["test"]["f1"] > 0.2 and "leaving out 2 weak sentences" in caplog.text
    last = tagger._model.reports["history"]["steps"][-1]["stage"]
    assert last.endswith("true labels again" if gold else "round 2 of 2")


def test_a_weak_type_that_training_lacks_is_refused_with_advice_that_works(cli, write):
    flags = ["--train", write("Ada B-PER\nleft O\n"), "--encoder", TINY, "--epochs", 1]
    flags += ["--weak", write("Bo B-PER\nin O\nOslo B-LOC\n", "weak.txt")]
    assert cli("train", *flags).refused("weak.txt, line 1", "--label-map LOC=O")
    done = cli("train", *flags, "--label-map", "LOC=O")
    assert done.code == 0 and "under 5 training mentions of PER (1)" in done.err
