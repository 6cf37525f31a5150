"""Tagging from the types' names or a few sentences, with a tiny base."""

import json
import pickle
import shutil

import pytest
import spacy

import demoner
from demoner import DemonerError, Tagger
from demoner.io.labelled import read_labelled
from tests.helpers import EXAMPLE, FIXTURES, TINY, json_lines
from tests.servers import call, running

TRAIN, TEST = EXAMPLE / "train.conll", EXAMPLE / "test.conll"
TYPES = "PER,ORG,LOC,MISC"
TEXTS = [sentence.text for sentence in read_labelled(TRAIN)[:6]]


def spans(rows):
    return [[(entity.start, entity.end, entity.label) for entity in row] for row in rows]


def spans_of_records(records):
    return [[(e["start"], e["end"], e["label"]) for e in item["entities"]] for item in records]


@pytest.fixture(scope="module")
def named(base):
    return Tagger.from_base(TYPES, base=base)


@pytest.fixture(scope="module")
def expected(named):
    found = spans(named.predict(TEXTS))
    assert sum(map(len, found)) > 5
    return found


def test_the_names_decide_what_is_found(base, named):
    swapped = Tagger.from_base(TYPES, label_words={"PER": "location", "LOC": "person"}, base=base)
    assert named.evaluate(TRAIN)["per_type"]["PER"]["f1"] > 0.8
    assert swapped.evaluate(TRAIN)["per_type"]["PER"]["f1"] < 0.1


def test_demonstrations_teach_types_whose_names_say_nothing(base, caplog):
    codes = {"PER": "X1", "ORG": "X2", "LOC": "X3", "MISC": "X4"}
    shown = Tagger.from_base(demos=TRAIN, label_map=codes, base=base)
    assert "says nothing" not in caplog.text
    guessed = Tagger.from_base(list(codes.values()), base=base)
    assert "says nothing of what to find (X1, X2, X3, X4)" in caplog.text
    assert shown.evaluate(TRAIN, label_map=codes)["f1"] > 0.9
    assert guessed.evaluate(TRAIN, label_map=codes)["f1"] < 0.5


def test_a_type_that_the_demonstrations_lack_is_still_found_by_its_name(base):
    tagger = Tagger.from_base(["PER"], demos=TRAIN, label_map={"PER": "O"}, base=base)
    assert sorted(tagger.labels) == sorted(TYPES.split(","))
    assert tagger.evaluate(TRAIN)["per_type"]["PER"]["recall"] > 0.7


def test_it_is_saved_whole_without_the_sentences_or_the_path_of_the_base(base, tmp_path):
    copy = shutil.copytree(base, tmp_path / "own-base")
    tagger = Tagger.from_base(demos=TRAIN, base=copy)
    tagger.save_pretrained(tmp_path / "saved")
    shutil.rmtree(copy)
    loaded = Tagger.from_pretrained(tmp_path / "saved")
    assert spans(loaded.predict(TEXTS)) == spans(tagger.predict(TEXTS))
    assert spans(pickle.loads(pickle.dumps(tagger)).predict(TEXTS)) == spans(tagger.predict(TEXTS))
    card = (tmp_path / "saved" / "README.md").read_text()
    manifest = (tmp_path / "saved" / "demoner.json").read_text()
    assert "with no training" in card and "holds no training sentences" in card
    assert "own-base" not in manifest and read_labelled(TRAIN)[0].entities[0].text not in manifest


def test_no_epochs_of_training_give_the_tagger_of_the_demonstrations(base):
    trained = demoner.train(train=TRAIN, base=base, epochs=0).predict(TEXTS)
    shown = Tagger.from_base(demos=TRAIN, base=base).predict(TEXTS)
    assert spans(trained) == spans(shown) and any(shown)


def test_sixty_types_work_even_where_their_names_pass_the_encoders_length(base):
    words = {f"T{number}": f"a rare kind of old stamp number {number}" for number in range(59)}
    tagger = Tagger.from_base(["PER", *words], label_words=words, base=base)
    assert len(tagger.labels) == 60
    assert tagger.evaluate(TRAIN)["per_type"]["PER"]["recall"] > 0.5


def test_predict_evaluate_and_export_take_types(base, named, expected, cli, write):
    texts, tagger = write("\n".join(TEXTS)), ["--types", TYPES, "--base", base]
    assert spans_of_records(json_lines(cli("predict", *tagger, texts).out)) == expected
    scores = json.loads(cli("evaluate", *tagger, "--test", TEST, "--json").out)
    assert scores["f1"] == named.evaluate(TEST)["f1"] > 0
    assert cli("export", *tagger, "--output", "onnx").code == 0
    assert spans_of_records(json_lines(cli("predict", "--model", "onnx", texts).out)) == expected


def test_the_format_of_the_text_to_tag_is_not_that_of_the_demonstrations(base, cli, write):
    table = write(f'id,body\n1,"{TEXTS[0]}"\n', "texts.csv")
    outcome = cli("predict", "--demos", TRAIN, "--base", base, table, "--columns", "body")
    assert json_lines(outcome.out)[0]["entities"]


def test_evaluate_compares_a_model_with_the_base(base, model, cli):
    flags = ["--model", model, "--demos", TRAIN, "--base", base, "--test", TEST, "--json"]
    assert len(json.loads(cli("evaluate", *flags).out)["models"]) == 2


def test_a_student_learns_from_names_and_raw_text(base):
    student = demoner.distill(types=TYPES, base=base, unlabeled=TRAIN, encoder=TINY, epochs=15)
    assert student.labels == TYPES.split(",") and student.evaluate(TRAIN)["f1"] > 0.2


def test_the_server_and_the_spacy_component_take_types(base, expected, tmp_path):
    with running("serve", "--types", TYPES, "--base", base) as server:
        _, reply = call(f"{server.url}/entities", {"texts": TEXTS})
    assert spans_of_records({"entities": row} for row in reply["entities"]) == expected

    nlp = spacy.blank("en")
    nlp.add_pipe("demoner", config={"types": TYPES.split(","), "base": str(base)})
    nlp.to_disk(tmp_path / "pipeline")
    for pipeline in (nlp, spacy.load(tmp_path / "pipeline")):
        docs = pipeline.pipe(TEXTS)
        assert [[(e.start_char, e.end_char, e.label_) for e in d.ents] for d in docs] == expected


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "--model DIR, --types A,B or --demos FILE"),
        (["--model", "x", "--types", "PER"], "--types is for a tagger with no --model"),
        (["--types", "PER", "--base", "none"], "need a base"),
        (["--types", "PER", "--base", "nowhere"], "no such folder"),
        (["--types", ","], "no type to find"),
        (["--types", "O"], "cannot name a type"),
        (["--types", "PER", "--label-words", "PRE=person"], "did you mean 'PER'"),
        (["--types", "word " * 21], "1 to 20 words"),
        (["--types", ",".join(f"t{n}" for n in range(501))], "500 is the limit"),
        (["--demos", "missing.jsonl"], "missing.jsonl"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(cli, flags, cause):
    assert cli("predict", "--text", "Ada left.", *flags).refused(cause)


def test_a_damaged_or_newer_base_is_refused(base, tmp_path):
    copy = shutil.copytree(base, tmp_path / "base")
    weights = copy / "adapter.safetensors"
    weights.write_bytes(weights.read_bytes()[:1000])
    with pytest.raises(DemonerError, match="the base is damaged"):
        Tagger.from_base(TYPES, base=copy)
    (copy / "base.json").write_text('{"format_version": 2}')
    with pytest.raises(DemonerError, match="upgrade demoner"):
        Tagger.from_base(TYPES, base=copy)


def test_a_base_of_format_1_still_tags():
    tagger = Tagger.from_base(TYPES, base=FIXTURES / "models" / "base-v1")
    assert tagger.evaluate(TRAIN)["f1"] > 0.8
