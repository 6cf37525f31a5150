import json
import re
from itertools import permutations

import pytest

from demoner import Tagger
from tests.helpers import EXAMPLE, FIXTURES

SCORING = FIXTURES / "inputs" / "scoring"
LABELS = FIXTURES / "inputs" / "labels"
EXPORT = FIXTURES / "models" / "export-v1"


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


TEXT = "Mira Olden joined Corbel Works."
PERSON, COMPANY = [0, 10, "PER"], [18, 30, "ORG"]


@pytest.fixture
def scores(cli, write):
    def run(gold, predicted, *flags):
        files = []
        for name, entities in (("test", gold), ("predictions", predicted)):
            record = json.dumps({"text": TEXT, "entities": entities})
            files += [f"--{name}", write(record, f"{name}.jsonl")]
        found = json.loads(cli("evaluate", *files, "--json", *flags).out)
        return found["precision"], found["recall"]

    return run


def test_nested_gold_counts_unless_flat(cli):
    files = ["--test", LABELS / "nested_gold.jsonl", "--predictions", LABELS / "nested_pred.jsonl"]
    nested = json.loads(cli("evaluate", *files, "--json").out)
    assert (nested["precision"], nested["recall"]) == (1, 0.5)
    assert json.loads(cli("evaluate", *files, "--json", "--flat").out)["f1"] == 1


@pytest.mark.parametrize("wrong", [[18, 30, "PER"], [5, 10, "ORG"], [5, 17, "ORG"]])
def test_every_prediction_counts_in_any_order(scores, wrong):
    orders = [list(order) for order in permutations([PERSON, COMPANY, wrong])]
    assert {scores([PERSON, COMPANY], order) for order in orders} == {(2 / 3, 1)}
    assert len({scores([PERSON, COMPANY], order, "--flat") for order in orders}) == 1


def test_types_are_renamed_on_both_sides_before_flattening(scores):
    town = [18, 24, "LOC"]
    assert scores([COMPANY, town], [COMPANY, town], "--flat", "--label-map", "ORG=O") == (1, 1)
    named = [0, 10, "PERSON"]
    for predicted in (named, PERSON):
        assert scores([named, COMPANY], [predicted], "--label-map", "PERSON=PER,*=O") == (1, 1)


def test_the_page_shows_nested_mistakes(scores, tmp_path):
    halves = [[0, 4, "PER"], [0, 17, "PER"]]
    scores([PERSON, COMPANY, [18, 24, "LOC"]], [COMPANY, *halves], "--html", "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "Missed (1)" in page and "Wrong boundary (1)" in page
    assert page.count('class="quiet">predicted<') == 2 and page.count("Corbel Works.") == 3


def test_a_tagger_is_scored_on_nested_gold_unless_flat(cli):
    tagger, gold = Tagger.from_pretrained(EXPORT), LABELS / "nested_gold.jsonl"
    for flat, flags, types in ((False, [], {"ORG", "LOC"}), (True, ["--flat"], {"ORG"})):
        found = tagger.evaluate(gold, flat=flat)
        assert {name for name, one in found["per_type"].items() if one["support"]} == types
        done = cli("evaluate", "--model", EXPORT, "--test", gold, "--json", *flags)
        assert json.loads(done.out) == found


def test_documents_are_not_called_sentences(cli, write):
    gold = write(json.dumps({"text": f"{TEXT} She left. It rained.", "entities": [PERSON]}))
    assert "Test (1 record)" in cli("evaluate", "--test", gold, "--predictions", gold).out


def test_two_models_are_scored_side_by_side(cli, model, tmp_path):
    test = ["evaluate", "--test", EXAMPLE / "test.conll"]
    alone = [json.loads(cli(*test, "--model", one, "--json").out) for one in (EXPORT, model)]
    both = [*test, "--model", EXPORT, "--model", model]
    first, second = json.loads(cli(*both, "--json").out)["models"]
    assert alone[0]["f1"] != alone[1]["f1"]
    assert first == {"model": str(EXPORT), **alone[0]} and second.items() >= alone[1].items()
    low, high = second["f1_difference_interval"]
    assert low < second["f1_difference"] == alone[1]["f1"] - alone[0]["f1"] < high

    table = cli(*both, "--html", "page.html").out
    assert re.search(r"F1 +" + " +".join(f"{100 * one['f1']:.2f}" for one in alone), table)
    assert (tmp_path / "page.html").read_text("utf-8").count("<h2>Mistakes") == 2
