import json
import os
import shutil
import subprocess
import sys

import pytest

import demoner
from demoner import DemonerError, Tagger
from tests.helpers import EXAMPLE, FIXTURES, TINY, json_lines

TEXTS = ["Marie Curie left Warsaw for Paris.", "Nokia is in Finland."]


def test_a_model_reloaded_offline_in_a_new_process_predicts_the_same(tmp_path):
    trained = demoner.train(encoder=TINY, epochs=3, learning_rate=1e-3, head_learning_rate=1e-2)
    trained.save_pretrained(tmp_path / "model")
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "no-cache")}
    printed = subprocess.run(
        [sys.executable, "-m", "demoner", "predict", "--model", tmp_path / "model", "-"],
        input="\n".join(TEXTS),
        env=os.environ | offline | {"CUDA_VISIBLE_DEVICES": ""},
        capture_output=True,
        text=True,
        check=True,
    )
    assert printed.stderr in ("", "tagging on mps in fp32\n")
    expected = trained.predict(TEXTS)
    assert any(expected)
    for record, entities in zip(json_lines(printed.stdout), expected, strict=True):
        assert [(e["text"], e["label"], e["score"]) for e in record["entities"]] == [
            (e.text, e.label, pytest.approx(e.score, abs=1e-4)) for e in entities
        ]


@pytest.mark.parametrize(
    "settings",
    [
        {"strategy": "none"},
        {"strategy": "random", "template": "structure-all"},
        {"strategy": "noise"},
        {"strategy": "sbert", "retrieval_model": TINY, "template": "lexical"},
        {"strategy": "bertscore", "retrieval_model": TINY, "recipe": "paper"},
        {"recipe": "paper", "label_tokens": "vocabulary"},
    ],
    ids=str,
)
def test_every_strategy_survives_saving_without_its_training_file(settings, tmp_path):
    data = shutil.copy(EXAMPLE / "train.conll", tmp_path)
    trained = demoner.train(train=data, encoder=TINY, epochs=1, output=tmp_path / "a", **settings)
    (tmp_path / "train.conll").unlink()
    Tagger.from_pretrained(tmp_path / "a").save_pretrained(tmp_path / "b")
    shutil.rmtree(tmp_path / "a")
    assert any(trained.predict(TEXTS))
    assert Tagger.from_pretrained(tmp_path / "b").predict(TEXTS) == trained.predict(TEXTS)


def test_the_folder_holds_no_pickle_and_warns_of_its_sentences(popular_model):
    model = popular_model
    assert {path.suffix for path in model.iterdir()} == {".json", ".safetensors", ".md"}
    assert "holds training sentences" in (model / "README.md").read_text()
    assert len({path.stat().st_mode for path in model.iterdir()}) == 1


def test_only_a_model_is_replaced_and_only_when_asked(tagger, tmp_path, write):
    tagger.save_pretrained(tmp_path / "model")
    with pytest.raises(DemonerError, match="already holds a model"):
        tagger.save_pretrained(tmp_path / "model")
    tagger.save_pretrained(tmp_path / "model", overwrite=True)
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    with pytest.raises(DemonerError, match="holds files but no model"):
        tagger.save_pretrained(tmp_path, overwrite=True)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("demoner.json", '{"format_version": 99}', "upgrade demoner"),
        ("demoner.json", '{"format_version": 1, "labels": []}', "damaged"),
        ("head.safetensors", "junk", "head.safetensors is not as it was saved"),
        ("tokenizer.json", "{}", "tokenizer.json is not as it was saved"),
    ],
)
def test_a_damaged_or_newer_folder_is_refused(model, tmp_path, name, content, message):
    shutil.copytree(model, tmp_path / "copy")
    (tmp_path / "copy" / name).write_text(content)
    with pytest.raises(DemonerError, match=message):
        Tagger.from_pretrained(tmp_path / "copy")


@pytest.mark.parametrize("name", sorted(path.name for path in FIXTURES.glob("models/v*")))
def test_stored_folders_of_every_format_version_predict_as_they_did(name):
    expected = json.loads((FIXTURES / "models" / "expected.json").read_text())[name]
    found = Tagger.from_pretrained(FIXTURES / "models" / name).predict(list(expected))
    assert [[[e.start, e.end, e.label, e.score] for e in row] for row in found] == [
        [[*entity[:3], pytest.approx(entity[3], abs=1e-3)] for entity in row]
        for row in expected.values()
    ]
