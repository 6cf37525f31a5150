"""A folder says truly what it holds, and by default holds nothing of the user's."""

import json
import shutil

import pytest
import transformers

import demoner
from demoner import DemonerError, Tagger
from demoner.store.manifest import read_manifest
from tests.helpers import FIXTURES, TINY

MODELS = FIXTURES / "models"
PRIVATE = FIXTURES / "inputs" / "labels" / "private.jsonl"


def edit(path, change, **formatting):
    content = json.loads(path.read_text())
    change(content)
    path.write_text(json.dumps(content, **formatting))


def holders(folder, *secrets):
    """The files with any of these in them."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert files
    return [path.name for path in files if any(s.encode() in path.read_bytes() for s in secrets)]


@pytest.fixture
def saved(tmp_path):
    Tagger.from_pretrained(MODELS / "v3-terms").save_pretrained(tmp_path / "model")
    return tmp_path / "model"


@pytest.mark.parametrize(
    "change",
    [
        lambda content: content["labels"].reverse(),
        lambda content: content["layout"].update(recase=False),
        lambda content: content["evidence"].clear(),
        lambda content: content["user_text"].clear(),
        lambda content: content.pop("digest"),
        lambda content: content.update(format_version=4),
    ],
)
def test_a_changed_manifest_is_refused(saved, change):
    edit(saved / "demoner.json", change)
    with pytest.raises(DemonerError, match="demoner.json is not as it was saved"):
        Tagger.from_pretrained(saved)


def test_a_reformatted_manifest_is_the_same_one(saved):
    before = read_manifest(saved)
    edit(saved / "demoner.json", lambda content: None, indent=4, sort_keys=True)
    assert read_manifest(saved) == before


def test_an_older_manifest_with_a_label_too_many_is_refused(tmp_path):
    folder = shutil.copytree(MODELS / "v2-listed", tmp_path / "model")
    edit(folder / "demoner.json", lambda content: content["labels"].append("ORG"))
    with pytest.raises(DemonerError, match="does not fit the labels"):
        Tagger.from_pretrained(folder)


@pytest.mark.parametrize(
    ("name", "evidence", "reports", "user_text"),
    [
        ("v1-fixed", [], ["metrics"], {"demonstrations": "labelled sentences"}),
        ("v1-sbert", [], ["metrics"], {"demonstrations": "labelled sentences"}),
        ("export-v1", [], ["metrics"], {"demonstrations": "labelled sentences"}),
        ("v3-related", [], ["metrics", "history"], {"demonstrations": "raw text"}),
        ("v3-terms", ["terms"], ["metrics", "history"], {"terms": "a list of terms"}),
        ("v4-retyped", ["retyping"], ["metrics", "history"], {}),
    ],
)
def test_migrations_say_what_an_older_folder_holds(name, evidence, reports, user_text):
    manifest = read_manifest(MODELS / name)
    assert (manifest.evidence, manifest.reports) == (evidence, reports)
    assert manifest.user_text == user_text


def test_a_search_is_declared_even_where_it_chose_to_show_nothing(tmp_path):
    tagger = Tagger.from_pretrained(MODELS / "v3-calibrated")
    tagger._model.reports["search"] = [{"mentions": {"PER": "Ada"}, "chosen": False}]
    tagger.save_pretrained(tmp_path / "model")
    assert "mentions that the search tried" in (tmp_path / "model" / "README.md").read_text()
    with pytest.raises(DemonerError, match="search tried.*allow_text"):
        Tagger.from_pretrained(tmp_path / "model").push_to_hub("me/model")


def test_an_older_folders_training_words_are_declared_and_its_paths_dropped(tmp_path):
    folder = shutil.copytree(MODELS / "v3-cuts", tmp_path / "old")

    def as_once_written(content):
        content["word_style"]["inner_cuts"] = ["MRN4481920|Okafor"]
        content["settings"].update(train="/home/jane/a.conll", encoder="/home/jane/encoder")

    edit(folder / "demoner.json", as_once_written)
    tagger = Tagger.from_pretrained(folder)
    with pytest.raises(DemonerError, match="training words.*allow_text"):
        tagger.push_to_hub("me/model")
    tagger.save_pretrained(tmp_path / "new")
    assert holders(tmp_path / "new", "jane") == []


def test_a_default_folder_and_its_export_hold_no_training_word_and_no_path(cli, tmp_path):
    home = tmp_path / "home-of-jane"
    transformers.AutoModel.from_pretrained(TINY).save_pretrained(home / "encoder")
    transformers.AutoTokenizer.from_pretrained(TINY).save_pretrained(home / "encoder")
    # Earlier versions of transformers wrote these.
    paths = {"name_or_path": str(home), "special_tokens_map_file": str(home / "map.json")}
    edit(home / "encoder" / "tokenizer_config.json", lambda content: content.update(paths))
    paths = {"_name_or_path": str(home), "vocab_file": str(home / "vocab.txt")}
    edit(home / "encoder" / "config.json", lambda content: content.update(paths))
    data = shutil.copy(PRIVATE, home)
    demoner.train(train=data, test=data, encoder=home / "encoder", epochs=1, output=home / "model")
    assert cli("export", "--model", home / "model", "--output", home / "export").code == 0
    for folder in (home / "model", home / "export"):
        assert holders(folder, "jane.doe", "private.example", "4481920", "Okafor", home.name) == []
        assert read_manifest(folder).user_text == {}


def test_a_model_of_another_tool_is_named_as_one(cli, folder_of, saved):
    assert cli("predict", "--model", folder_of("bert"), "--text", "a").refused(
        "another tool's model", "demoner train --source"
    )
    (saved / "demoner.json").unlink()
    assert cli("predict", "--model", saved, "--text", "a").refused("demoner.json is missing")
