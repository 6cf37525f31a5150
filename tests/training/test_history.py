import json

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import demoner
from tests.helpers import EXAMPLE, FIXTURES, TINY, same_weights

QUICK = {"train": EXAMPLE / "train.conll", "dev": EXAMPLE / "dev.conll", "encoder": TINY}
QUICK |= {"epochs": 2, "device": "cpu"}


def steps(folder):
    return json.loads((folder / "history.json").read_text())["steps"]


def test_tensorboard_and_the_history_hold_the_same_curves(tmp_path):
    demoner.train(**QUICK, log_with="tensorboard", output=tmp_path / "model")
    events = EventAccumulator(str(tmp_path / "model.logs" / "demoner")).Reload()
    for name, count in {"loss": 10, "learning_rate": 10, "dev_f1": 2}.items():
        kept = {item["step"]: item[name] for item in steps(tmp_path / "model") if name in item}
        assert {event.step: event.value for event in events.Scalars(name)} == pytest.approx(kept)
        assert len(kept) == count
    demoner.train(**QUICK, output=tmp_path / "unwatched")
    assert same_weights(tmp_path / "model", tmp_path / "unwatched")


def test_the_history_has_the_saved_models_stages_and_no_folds(tmp_path):
    more = {"unlabeled": EXAMPLE / "test.conll", "rounds": 1, "folds": 2}
    tagger = demoner.train(**QUICK, **more, output=tmp_path / "model")
    history = steps(tmp_path / "model")
    assert [item["step"] for item in history] == list(range(1, 13))
    assert ["raw text" in item["stage"] for item in history] == [False] * 10 + [True] * 2
    assert history[-1]["dev_f1"] == tagger.metrics["dev"]["f1"]


def test_an_unknown_or_missing_tracker_is_refused(cli):
    assert cli("train", "--log-with", "tensorbord").refused("did you mean 'tensorboard'")
    assert cli("train", "--log-with", "swanlab").refused("pip install swanlab")


def test_a_version_1_history_is_kept_when_its_model_is_saved_again(tmp_path):
    stored = FIXTURES / "models" / "v2-listed"
    demoner.Tagger.from_pretrained(stored).save_pretrained(tmp_path / "model")
    assert steps(tmp_path / "model") == steps(stored) and len(steps(stored)) == 2
