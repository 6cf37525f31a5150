"""A model folder loses nothing of the user's, and never loads in part."""

import re
import shutil

import pytest
import transformers
from markdown_it import MarkdownIt

import demoner
from demoner import DemonerError, Tagger
from tests.helpers import EXAMPLE, FIXTURES, TINY, disk_full_past, sentence

MODELS = FIXTURES / "models"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def flipped(content):
    middle = len(content) * 3 // 4
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


@pytest.mark.parametrize("stored", ["v1-sbert", "v2-fixed", "export-v1"])
@pytest.mark.parametrize("damage", [None, lambda content: content[:-20], flipped])
def test_any_missing_or_damaged_file_is_named(stored, damage, tmp_path):
    Tagger.from_pretrained(MODELS / stored).save_pretrained(folder := tmp_path / "model")
    for name, content in contents(folder).items():
        if name not in ("README.md", "demoner.json"):
            (folder / name).write_bytes(damage(content)) if damage else (folder / name).unlink()
            with pytest.raises(DemonerError, match=f"damaged .{name} is"):
                Tagger.from_pretrained(folder)
            (folder / name).write_bytes(content)


@pytest.mark.parametrize(
    "name", ["tokenizer.json", "tokenizer_config.json", "retriever/tokenizer.json"]
)
def test_an_old_folder_with_no_list_of_files_is_checked_too(name, cli, tmp_path):
    folder = shutil.copytree(MODELS / "v1-bertscore", tmp_path / "model")
    (folder / name).write_text("{")
    assert cli("predict", "--model", folder, "--text", "a").refused(name, "not as it was saved")
    (folder / name).unlink()
    assert cli("predict", "--model", folder, "--text", "a").refused(name, "missing")
    assert cli("train", "--source", folder).refused(name, "missing")


def test_other_line_ends_and_an_edited_card_are_no_damage(model, tagger, tmp_path):
    folder = shutil.copytree(model, tmp_path / "model")
    for path in folder.glob("*.json"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    (folder / "README.md").write_text("Mine.")
    assert Tagger.from_pretrained(folder).predict(["In Oslo."]) == tagger.predict(["In Oslo."])


def test_an_encoder_with_no_vocabulary_is_refused(cli, model, tmp_path):
    ignore = shutil.ignore_patterns("demoner.json", "tokenizer.json")
    shutil.copytree(model, tmp_path / "encoder", ignore=ignore)
    assert cli("train", "--encoder", "encoder").refused("no tokenizer.json")


@pytest.mark.parametrize("stored", ["v1-sbert", None])
def test_overwriting_replaces_only_what_we_wrote(cli, model, tmp_path, stored):
    folder = shutil.copytree(MODELS / stored if stored else model, tmp_path / "model")
    (folder / "data").mkdir()
    shutil.copy(EXAMPLE / "train.conll", folder / "data")
    (folder / ".notes").write_text("mine")
    mine = {name: contents(folder)[name] for name in ("data/train.conll", ".notes")}
    flags = ["--train", "model/data/train.conll", "--encoder", TINY, "--epochs", 1]
    assert cli("train", *flags, "--output", "model", "--overwrite").code == 0
    assert mine.items() < contents(folder).items() and not (folder / "retriever").exists()
    assert Tagger.from_pretrained(folder).metrics["test"] is None


@pytest.mark.parametrize("stored", ["v4-retyped", "v3-calibrated", None])
def test_overwriting_keeps_a_card_that_was_edited_and_renews_any_other(stored, tmp_path):
    new = Tagger.from_pretrained(MODELS / "v3-terms")
    for name in ("edited", "untouched"):
        if stored:
            shutil.copytree(MODELS / stored, tmp_path / name)
        else:
            Tagger.from_pretrained(MODELS / "v3-calibrated").save_pretrained(tmp_path / name)
    card = tmp_path / "edited" / "README.md"
    card.write_text(mine := card.read_text() + "Ask the data team before sharing.\n")
    for name in ("edited", "edited", "untouched"):
        new.save_pretrained(tmp_path / name, overwrite=True)
    assert card.read_text() == mine
    assert "list of terms" in card.with_name("README.demoner.md").read_text()
    assert "list of terms" in (tmp_path / "untouched" / "README.md").read_text()
    assert not (tmp_path / "untouched" / "README.demoner.md").exists()


def test_a_users_file_under_one_of_our_names_is_refused_before_training(cli, model, tmp_path):
    (shutil.copytree(model, tmp_path / "model") / "folds.json").write_text("mine")
    assert cli("train", "--output", "model", "--overwrite").refused("folds.json", "did not write")


def test_training_does_not_replace_its_own_source(cli, model, tmp_path):
    shutil.copytree(model, tmp_path / "model")
    outcome = cli("train", "--source", "./model/", "--output", "model", "--overwrite")
    assert outcome.refused("also an input")


def test_a_full_disk_warns_at_a_checkpoint_and_leaves_the_old_model(
    cli, model, tmp_path, monkeypatch
):
    monkeypatch.setattr("demoner.training.checkpoints.Checkpoints.is_due", lambda *_: True)
    before = contents(shutil.copytree(model, tmp_path / "model"))
    with disk_full_past(1_000_000):
        done = cli("train", "--encoder", TINY, "--epochs", 2, "--output", "model", "--overwrite")
    assert done.err.count("cannot write a checkpoint") == 1 and "scoring test" in done.err
    assert done.refused("cannot write model", "unchanged")
    assert contents(tmp_path / "model") == before and len(list(tmp_path.iterdir())) == 1


def test_the_card_claims_no_pipeline_and_keeps_names_as_text(tmp_path):
    label = "`a` | <b>*c*</b> [d](e) &amp;"
    data = [demoner.Sentence.from_words(["Ada"], [demoner.Span(0, 1, label)]), sentence("No")]
    demoner.train(train=data, encoder=TINY, epochs=1, output=tmp_path / "model")
    card = (tmp_path / "model" / "README.md").read_text()
    assert "pipeline_tag" not in card and "Tagger.from_pretrained" in card
    shown = re.search("<li>Types: (.*)</li>", MarkdownIt().render(card))[1]
    assert shown == "`a` | &lt;b&gt;*c*&lt;/b&gt; [d](e) &amp;amp;"


def test_a_modernbert_retriever_is_saved(folder_of, tmp_path):
    settings = {"strategy": "bertscore", "retrieval_model": folder_of("modernbert")}
    config = transformers.AutoConfig.from_pretrained(settings["retrieval_model"])
    config.update({"num_hidden_layers": 4, "layer_types": config.layer_types * 2})
    shutil.copytree(settings["retrieval_model"], deep := tmp_path / "deep")
    transformers.AutoModel.from_config(config).save_pretrained(deep)
    settings["retrieval_model"] = deep
    trained = demoner.train(encoder=TINY, epochs=1, output=tmp_path / "model", **settings)
    loaded = Tagger.from_pretrained(tmp_path / "model")
    assert loaded.predict(["Ada left Oslo."]) == trained.predict(["Ada left Oslo."])
