import csv
import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from demoner import DemonerError
from tests.helpers import EXAMPLE, json_lines

TEXT = "😀 Cafe\u0301!\r\n\r\nMarie Curie left Warsaw to study physics in Paris."
FOUND = [("Marie Curie", "PER"), ("Warsaw", "LOC"), ("Paris", "LOC")]
TEST = EXAMPLE / "test.conll"


def test_offsets_point_into_the_users_own_text(cli, model):
    (record,) = json_lines(cli("predict", "--model", model, "--text", TEXT).out)
    assert record["text"] == TEXT
    assert [(TEXT[e["start"] : e["end"]], e["label"]) for e in record["entities"]][-3:] == FOUND


@settings(max_examples=30)
@given(st.text(st.characters(exclude_categories=())))
def test_any_unicode_gives_true_offsets(tagger, noise):
    text = f"{noise} Marie Curie left Warsaw. {noise}"
    (entities,) = tagger.predict([text])
    assert all(text[e.start : e.end] == e.text and 0 <= e.score <= 1 for e in entities)


def test_a_long_document_is_tagged_to_its_end(tagger):
    text = "Marie Curie left Warsaw to study physics in Paris. " * 900
    (entities,) = tagger.predict([text])
    assert [(entity.text, entity.label) for entity in entities] == FOUND * 900
    assert entities[-1].end == len(text) - 2


def test_python_takes_texts_and_word_lists(tagger):
    words = ["Marie", "Curie", "left", "Warsaw", "."]
    by_words, empty, blank, no_words = tagger.predict([words, "", " \n", []])
    assert [entity.text for entity in by_words] == ["Marie Curie", "Warsaw"]
    assert empty == blank == no_words == []
    with pytest.raises(DemonerError, match="list of texts"):
        tagger.predict("Ada left.")


def test_each_line_is_a_record_and_other_fields_pass_through(cli, model, write):
    lines = json_lines(cli("predict", "--model", model, write("In Paris.\r\n\r\nLast")).out)
    assert [record["text"] for record in lines] == ["In Paris.", "", "Last"]
    given_record = {"id": 7, "text": "In Paris.", "label": "news", "meta": {"a": [1]}}
    (record,) = json_lines(cli("predict", "--model", model, write(json.dumps(given_record))).out)
    assert {key: record[key] for key in given_record} == given_record


def test_a_folder_gives_one_record_for_each_document(cli, model, write, tmp_path):
    write("In Paris.\nIn Oslo.", "a.txt"), write("Nothing.", "b.txt")
    records = json_lines(cli("predict", "--model", model, tmp_path).out)
    assert [(record["file"], record["text"][-5:]) for record in records] == [
        ("a.txt", "Oslo."),
        ("b.txt", "hing."),
    ]


def test_standard_input_is_answered_before_it_ends(model):
    command = [sys.executable, "-m", "demoner", "predict", "--model", model, "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        for line in ("First line.", "Second line."):
            print(line, file=run.stdin, flush=True)
            assert json.loads(run.stdout.readline())["text"] == line


def test_the_threshold_filters_on_the_score(cli, model):
    def scores(*extra):
        records = json_lines(cli("predict", "--model", model, TEST, *extra).out)
        return [entity["score"] for record in records for entity in record["entities"]]

    assert scores() != scores("--threshold", 0.9) == [score for score in scores() if score >= 0.9]
    assert cli("predict", "--model", model, TEST, "--threshold", 2).refused("from 0 to 1")


def test_the_least_confident_come_first_in_each_tools_format(cli, model):
    def listed(count, kind):
        return cli("predict", "--model", model, TEST, "--least-confident", count, "--to", kind).out

    every = json_lines(listed(99, "jsonl"))
    assert len(every) == 30 and every == sorted(every, key=lambda record: record["confidence"])
    chosen = json_lines(listed(3, "jsonl"))
    assert len(chosen) == 3 and chosen == [record for record in every if record in chosen]
    texts = [record["text"] for record in chosen]
    assert [record["text"] for record in json_lines(listed(3, "doccano"))] == texts
    assert [task["data"]["text"] for task in json.loads(listed(3, "label-studio"))] == texts
    rows = list(csv.DictReader(listed(3, "csv").splitlines()))
    assert [row["text"] for row in rows] == [e["text"] for r in chosen for e in r["entities"]]


def test_a_model_and_its_predictions_file_score_alike(cli, model, write):
    predictions = write(cli("predict", "--model", model, TEST).out)
    for extra, sentences in (([], 30), (["--paper-filter"], 26), (["--limit", 7], 7)):
        direct, from_file = (
            json.loads(cli("evaluate", "--test", TEST, *source, "--json", *extra).out)
            for source in (["--model", model], ["--predictions", predictions])
        )
        assert direct == from_file and direct["sentences"] == sentences


def test_predictions_must_hold_the_same_sentences(cli, write):
    gold = write("Ada B-PER\n, O\nBo B-PER\n", "gold")

    def evaluate(records):
        return cli("evaluate", "--test", gold, "--predictions", write(records), "--json")

    assert (
        json.loads(evaluate('{"text": "Ada, Bo", "label": [[5, 7, "PER"]]}').out)["recall"] == 0.5
    )
    assert evaluate('{"text": "Ada, Jo", "label": []}').refused("line 1", "differs")
    assert evaluate("a O\n\nb O\n").refused("2 records", "has 1")


def test_bad_paths_are_refused(cli, model, write):
    assert cli("predict", "--model", "absent", "--text", "a").refused("no such folder")
    assert cli("predict", "--model", model, "absent.txt").refused("absent.txt")
    assert cli("predict", "--model", model, "--text", "a", "--html", write("x")).refused(
        "not an HTML"
    )
