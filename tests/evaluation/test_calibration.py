import math
import random

import pytest
from sklearn.linear_model import LogisticRegression

import demoner
from demoner import Entity, Tagger
from demoner.evaluation.calibration import Calibration
from tests.helpers import EXAMPLE, TINY


def test_the_line_is_logistic_regressions():
    generator = random.Random(0)
    odds = [generator.uniform(-2, 8) for _ in range(3000)]
    rights = [generator.random() < 1 / (1 + math.exp(1 - 0.4 * one)) for one in odds]
    found = [[Entity(0, 1, "a", "PER", 1 / (1 + math.exp(-one)))] for one in odds]
    gold = [row * is_right for row, is_right in zip(found, rights, strict=True)]
    line, theirs = Calibration.fitted(gold, found), LogisticRegression(C=1e9)
    theirs.fit([[one] for one in odds], rights)
    assert [line.slope, line.shift] == pytest.approx(
        [*theirs.coef_[0], *theirs.intercept_], abs=0.01
    )
    assert Calibration.fitted(gold[:29], found[:29]) is None
    assert 0.9 < Calibration.fitted(found[:40], found[:40])(1.0) < 1


@pytest.mark.parametrize(
    "held_out", [{"dev": EXAMPLE / "dev.conll"}, {"folds": 2}], ids=["dev", "folds"]
)
def test_held_out_sentences_calibrate_the_scores_in_the_folder_and_its_export(held_out, cli):
    train = [EXAMPLE / "train.conll", EXAMPLE / "test.conll"]
    quick = {"train": train, "encoder": TINY, "learning_rate": 1e-3, "epochs": 6}
    texts = ["Marie Curie left Warsaw for Paris."]
    (before,) = demoner.train(**quick).predict(texts)
    tagger = demoner.train(**quick, **held_out, output="model")
    line = tagger._model.predictor.calibration
    assert before and cli("export", "--model", "model", "--output", "export").code == 0
    for loaded in (tagger, *map(Tagger.from_pretrained, ("model", "export"))):
        scores = [entity.score for entity in loaded.predict(texts)[0]]
        assert scores == pytest.approx([line(entity.score) for entity in before], abs=1e-3)
    assert "By threshold" in cli("evaluate", "--model", "export", "--test", train[0]).out
