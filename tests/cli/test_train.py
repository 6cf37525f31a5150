import json
import sys

import pytest

from tests.helpers import EXAMPLE, TINY

TRAIN = EXAMPLE / "train.conll"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--train", "absent.conll"], "absent.conll: no such file"),
        (["--train", "empty"], "empty: there are no sentences"),
        (["--train", "plain"], "no entities"),
        (["--train", "untagged"], "untagged, line 2"),
        (["--test", TRAIN], "need --train"),
        (["--strategy", "populr"], "did you mean 'popular'"),
        (["--template", "nope"], "unknown template"),
        (["--strategy", "absent_module:f"], "cannot load the strategy"),
        (["--strategy", "sbert", "--template", "no-context"], "retrieves a sentence"),
        (["--strategy", "search", "--search", "exhaustive", "--top-k", 5], "625 combinations"),
        (["--encoder", "./no such model"], "cannot load the encoder"),
        (["--epochs", "many"], "epochs cannot be 'many'"),
        (["--folds", 26], "26 folds"),
        (["--output", "plain/model"], "cannot write"),
        (["--output", "plain", "--overwrite"], "it is a file"),
        (["--output", ".", "--overwrite"], "working folder"),
        (["--epoch", 3], "unrecognized arguments"),
    ],
    ids=str,
)
def test_a_mistake_exits_with_2_before_any_training(cli, write, tmp_path, arguments, cause):
    write("", "empty"), write("a O\nb O\n", "plain"), write("a B-X\nb\nc O\n", "untagged")
    outcome = cli("train", *arguments)
    assert outcome.refused(cause), outcome.err
    assert outcome.out == "" and "training on" not in outcome.err
    assert len(list(tmp_path.iterdir())) == 3


def test_a_type_seen_only_in_test_is_warned_of_and_missed(cli, write, tmp_path):
    test = write("Ada B-per\ntook O\naspirin B-DRUG\n")
    outcome = cli("train", "--train", TRAIN, "--test", test, "--encoder", TINY, "--epochs", 1)
    assert outcome.code == 0 and "DRUG is in the test data but not in training" in outcome.err
    (folder,) = (tmp_path / "runs").iterdir()
    metrics = json.loads((folder / "metrics.json").read_text())
    assert metrics["dev"] is None and folder.name in outcome.out
    assert metrics["test"]["per_type"]["DRUG"] == {
        "precision": 0,
        "recall": 0,
        "f1": 0,
        "support": 1,
    }
    assert metrics["test"]["per_type"]["PER"]["support"] == 1


def test_another_run_is_replaced_only_when_asked(cli):
    command = ["train", "--encoder", TINY, "--epochs", 1, "--output", "model"]
    assert cli(*command).code == 0
    assert cli(*command).refused("--overwrite")
    assert cli(*command, "--overwrite").code == 0


def test_own_functions_are_named_by_module(cli, write, monkeypatch):
    monkeypatch.setattr("sys.path", list(sys.path))
    write("def shout(demo, names):\n    return names[demo.spans[0].label].upper()\n", "my_ideas.py")
    flags = ["--encoder", TINY, "--epochs", 1, "--template", "my_ideas:shout", "--output", "model"]
    assert cli("train", *flags).code == 0
    assert cli("demos", "--model", "model").out.startswith("PERSON [SEP] LOCATION")


@pytest.mark.parametrize("recipe", ["fast", "paper"])
@pytest.mark.parametrize("strategy", ["kshot", "lsp"])
def test_support_sets_train_from_a_source_model(cli, model, strategy, recipe):
    flags = ["--train", TRAIN, "--strategy", strategy, "--recipe", recipe]
    assert cli("train", *flags, "--source", model, "--epochs", 1, "--output", "new").code == 0
    assert cli("demos", "--model", "new").out == cli("demos", *flags, "--encoder", TINY).out != "\n"
