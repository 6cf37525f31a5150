"""Training from a base."""

import json
import shutil
from pathlib import Path

import pytest

import demoner
from demoner import DemonerError, Tagger
from demoner.base.calibration import AFTER_TRAINING
from demoner.settings import resolve
from demoner.training.loop import Trainer
from demoner.training.settling import settled
from tests.helpers import EXAMPLE, TINY

TRAIN, DEV = EXAMPLE / "train.conll", EXAMPLE / "dev.conll"
NAMES = "person [SEP] organization [SEP] location [SEP] miscellaneous"


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ({"encoder": "roberta-base"}, "ours is for bert-base-cased"),
        ({"recipe": "paper"}, "the paper's recipe"),
        ({"source": "dslim/bert-base-NER"}, "starts from the source"),
        ({"drop_layers": 0}, "another drop_layers"),
        ({"strategy": "related"}, "another attention"),
    ],
)
def test_auto_says_in_one_line_why_it_uses_no_base(given, reason, caplog):
    assert settled(resolve(**given)).base == "none"
    (line,) = [line for line in caplog.messages if line.startswith("base auto")]
    assert reason in line


def test_auto_uses_the_base_for_its_encoder_and_label_words_show_no_sentences():
    settings = settled(resolve(encoder="google-bert/bert-base-cased", label_words="PER=human"))
    assert settings.uses_base and settings.strategy == "none"
    assert not settled(resolve(base="none")).uses_base


def test_a_base_makes_one_epoch_enough(base):
    settings = {"train": TRAIN, "test": TRAIN, "epochs": 1}
    with_base = demoner.train(**settings, base=base).metrics["test"]["f1"]
    assert with_base > 0.9 > demoner.train(**settings, encoder=TINY).metrics["test"]["f1"]


@pytest.mark.parametrize("strategy", ["none", "popular", "noise", "random"])
def test_the_folder_is_whole_and_shows_the_names_first(base, strategy, cli, tmp_path):
    copy = shutil.copytree(base, tmp_path / "base")
    trained = demoner.train(train=TRAIN, base=copy, epochs=1, strategy=strategy, output="model")
    shutil.rmtree(copy)
    assert Tagger.from_pretrained("model").evaluate(DEV)["f1"] == trained.evaluate(DEV)["f1"] > 0
    shown = cli("demos", "--model", "model", "--text", "Ada left.").out.strip().split(" [SEP] ")
    assert sorted(shown[:4]) == sorted(NAMES.split(" [SEP] "))
    assert (len(shown) == 4) == (strategy == "none")


def test_a_source_that_came_from_a_base_is_still_shown_the_names(base, cli):
    Tagger.from_base("PER", base=base).save_pretrained("source")
    demoner.train(train=TRAIN, source="source", epochs=1, output="model")
    assert "organization" in cli("demos", "--model", "model").out
    assert "with a base tagger" in Path("model/README.md").read_text()


def test_scores_get_the_usual_calibration_unless_there_is_dev_data(base):
    def calibration(**given):
        return demoner.train(train=TRAIN, base=base, epochs=1, **given)._model.predictor.calibration

    assert calibration() == AFTER_TRAINING
    assert calibration(dev=TRAIN) not in (AFTER_TRAINING, None)


@pytest.mark.parametrize("dev", [DEV, None])
def test_the_search_ranks_its_candidates_with_no_training(base, dev, monkeypatch, tmp_path):
    jobs, train_step = set(), Trainer._train_step

    def watched(trainer, batch_at):
        jobs.add(id(trainer))
        return train_step(trainer, batch_at)

    monkeypatch.setattr(Trainer, "_train_step", watched)
    output = tmp_path / "model"
    demoner.train(train=TRAIN, dev=dev, base=base, strategy="search", epochs=0, output=output)
    trials = json.loads((output / "search.json").read_text())
    assert not jobs and len(trials) > 4 and all(trial["f1"] > 0 for trial in trials)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"recipe": "paper"}, "cannot go with"),
        ({"source": TINY}, "cannot go with"),
        ({"base": "none", "epochs": 0}, "needs a base"),
    ],
)
def test_what_cannot_go_with_a_base_is_refused(base, given, cause):
    with pytest.raises(DemonerError, match=cause):
        demoner.train(**{"train": TRAIN, "base": base} | given)


def test_a_base_is_refused_for_an_encoder_of_the_same_shape_with_other_weights(base, model):
    with pytest.raises(DemonerError, match="has other weights"):
        demoner.train(train=TRAIN, base=base, encoder=model)
