import json

import pytest

from tests.helpers import FIXTURES

SCORING = FIXTURES / "inputs" / "scoring"


@pytest.mark.parametrize(("name", "f1"), [("conlleval.conll", 0.4), ("conlleval_all_o.conll", 0)])
def test_conllevals_last_column_is_the_prediction(cli, name, f1):
    done = cli(
        "evaluate", "--test", SCORING / "gold.conll", "--predictions", SCORING / name, "--json"
    )
    assert json.loads(done.out)["f1"] == pytest.approx(f1)


@pytest.mark.parametrize(
    "predictions",
    [
        "Ada NNP B-NP B-PER B-PER\nBo NNP B-NP B-PER O\n",
        "1\tAda\tB-PER\tB-PER\n2\tBo\tB-PER\tO\n",
        "word,prediction,label\nAda,B-PER,B-PER\nBo,O,B-PER\n",
        '{"tokens": ["Ada", "Bo"], "ner_tags": ["B-PER", "B-PER"], "pred_tags": ["B-PER", "O"]}',
        '{"text": "Ada Bo", "entities": [[0, 3, "PER"], [4, 6, "PER"]], "pred": [[0, 3, "PER"]]}',
    ],
)
def test_gold_labels_beside_the_predictions_are_not_scored(cli, write, predictions):
    gold = write("Ada B-PER\nBo B-PER\n", "gold")
    done = cli("evaluate", "--test", gold, "--predictions", write(predictions), "--json")
    assert json.loads(done.out)["recall"] == 0.5


def test_predictions_that_are_the_gold_labels_are_warned_of(cli):
    gold = SCORING / "gold.conll"
    assert "agrees with every gold" in cli("evaluate", "--test", gold, "--predictions", gold).err


def test_repeated_files_add_up(cli, write):
    gold, found = ["--test", SCORING / "gold.conll"], ["--predictions", SCORING / "conlleval.conll"]
    assert json.loads(cli("evaluate", *gold * 2, *found * 2, "--json").out)["sentences"] == 4
