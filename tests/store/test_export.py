import json
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import onnx
import pytest

import demoner
from demoner import DemonerError, Tagger
from demoner.cli import main
from demoner.io.labelled import read_labelled
from demoner.model.demo_source import demo_ids
from demoner.store.export import convert
from tests.helpers import EXAMPLE, FIXTURES, TINY, json_lines

MODELS = FIXTURES / "models"
TEST = EXAMPLE / "test.conll"
WORDS = [item.words for item in read_labelled(TEST)]
INPUTS = [*WORDS, "", "Oslo", "Ada [SEP] left. 北京 is far.", sum(WORDS, ()) * 3]


def exported(source, output, *flags):
    assert main(["export", "--model", str(source), "--output", str(output), *flags]) == 0
    return output


def assert_alike(found, expected, tolerance=1e-3):
    assert any(expected)
    assert [[(e.start, e.end, e.label, e.score) for e in row] for row in found] == [
        [(e.start, e.end, e.label, pytest.approx(e.score, abs=tolerance)) for e in row]
        for row in expected
    ]


@pytest.fixture(scope="module")
def fp32(popular_model, tmp_path_factory):
    return exported(popular_model, tmp_path_factory.mktemp("exported") / "fp32")


@pytest.fixture(scope="module")
def int8(popular_model, tmp_path_factory):
    return exported(popular_model, tmp_path_factory.mktemp("exported") / "int8", "--int8")


def test_an_export_tags_as_its_model_does(fp32, popular_tagger):
    tagger = popular_tagger
    export = Tagger.from_pretrained(fp32)
    assert_alike(export.predict(INPUTS), tagger.predict(INPUTS))
    assert (export.labels, export.metrics) == (tagger.labels, tagger.metrics)
    assert export.predict([]) == []
    onnx.checker.check_model(fp32 / "model.onnx", full_check=True)
    assert len({path.stat().st_mode for path in fp32.iterdir()}) == 1


@pytest.mark.parametrize(
    ("family", "settings"),
    [
        ("roberta", {"strategy": "popular"}),
        ("distilbert", {"strategy": "noise"}),
        ("electra", {"strategy": "lsp", "shots": 3}),  # Several blocks of demonstrations.
        ("bert", {"strategy": "none"}),
        ("roberta", {"recipe": "paper", "label_tokens": "vocabulary"}),
    ],
    ids=str,
)
def test_encoders_strategies_and_recipes(family, settings, folder_of, tmp_path):
    data = EXAMPLE / "train.conll"
    trained = demoner.train(
        train=data, encoder=folder_of(family), epochs=1, output=tmp_path / "model", **settings
    )
    export = Tagger.from_pretrained(exported(tmp_path / "model", tmp_path / "export"))
    assert_alike(export.predict(INPUTS), trained.predict(INPUTS))


def emissions(folder, sentences):
    return emissions_of(Tagger.from_pretrained(folder), sentences)


def emissions_of(tagger, sentences):
    predictor = tagger._model.predictor
    demos = demo_ids(predictor.demo_source, sentences, predictor.network.subwords)
    return np.concatenate(predictor.network.emissions(sentences, demos))


def test_int8_is_small_nearly_as_right_and_blind_to_neighbours(int8, fp32):
    sizes = [(folder / "model.onnx.data").stat().st_size for folder in (int8, fp32)]
    assert sizes[0] < sizes[1] / 3
    sentences = read_labelled(TEST)
    rounded, exact = emissions(int8, sentences), emissions(fp32, sentences)
    assert np.linalg.norm(rounded - exact) / np.linalg.norm(exact) < 0.018  # About 0.013.
    alone = np.concatenate([emissions(int8, [item]) for item in sentences])
    # The last bit of a float can tip a state to the next integer, but only in a few words.
    assert np.median(abs(alone - rounded)) < 1e-4


def test_the_commands_take_an_export(cli, fp32, popular_model):
    for command in (["evaluate", "--test", TEST, "--json"], ["demos"]):
        ours, theirs = (cli(*command, "--model", folder) for folder in (fp32, popular_model))
        assert ours.code == 0 and ours.out and ours.out == theirs.out


def test_predicting_imports_no_torch(int8):
    script = (
        "import sys, demoner, demoner.cli\n"
        "demoner.cli.main(['predict', '--model', sys.argv[1], '--text', sys.argv[2]])\n"
        "assert demoner.Tagger.from_pretrained(sys.argv[1]).predict(sys.argv[2:])[0]\n"
        "assert not {'torch', 'transformers', 'onnx'} & set(sys.modules)"
    )
    command = [sys.executable, "-c", script, int8, "Marie Curie left Warsaw for Paris."]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert json_lines(done.stdout)[0]["entities"]


def test_a_loaded_export_is_saved_even_after_its_folder_is_gone(int8, tmp_path):
    export = Tagger.from_pretrained(shutil.copytree(int8, tmp_path / "first"))
    export.save_pretrained(tmp_path / "first", overwrite=True)
    shutil.rmtree(tmp_path / "first")
    export.save_pretrained(tmp_path / "second")
    assert {path.name: path.read_bytes() for path in (tmp_path / "second").iterdir()} == {
        path.name: path.read_bytes() for path in int8.iterdir()
    }


def test_only_a_model_is_replaced_and_never_the_source(cli, tmp_path):
    source = shutil.copytree(MODELS / "v1-fixed", tmp_path / "model")
    export = ("export", "--model", source, "--output")
    assert cli(*export, "out").code == 0
    assert cli(*export, "out", "--int8").refused("--overwrite")
    assert cli(*export, "out", "--int8", "--overwrite").code == 0
    assert "ONNX in int8" in (tmp_path / "out" / "README.md").read_text()
    assert cli(*export, "model", "--overwrite").refused("would replace")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model", "out"]


@pytest.mark.parametrize("flags", [[], ["--int8"]])
def test_a_graph_that_tags_differently_is_not_written(flags, cli, tmp_path, monkeypatch):
    output = shutil.copytree(MODELS / "v1-random", tmp_path / "out")
    before, weights_of = {path: path.read_bytes() for path in output.iterdir()}, convert.weights_of

    def with_positions_reversed(*arguments):
        weights = weights_of(*arguments)
        return replace(weights, positions=weights.positions[::-1])

    monkeypatch.setattr(convert, "weights_of", with_positions_reversed)
    done = cli("export", "--model", MODELS / "v1-fixed", "--output", output, "--overwrite", *flags)
    assert done.refused("would differ")
    assert {path: path.read_bytes() for path in output.iterdir()} == before
    assert list(tmp_path.iterdir()) == [output]


def test_what_cannot_be_exported_or_trained_is_refused(cli, fp32, folder_of, tmp_path):
    data = EXAMPLE / "train.conll"
    demoner.train(train=data, encoder=folder_of("albert"), epochs=1, output=tmp_path / "albert")
    for source, reason in [
        (MODELS / "v1-sbert", "for each input"),
        (MODELS / "v1-random", "for each input"),
        (tmp_path / "albert", "albert"),
        (fp32, "already exported"),
        (folder_of("bert"), "another tool's model"),
    ]:
        assert cli("export", "--model", source, "--output", "out").refused(reason)
    for flags in (["--source"], ["--transfer", "full", "--source"], ["--encoder"]):
        assert cli("train", "--output", "out", *flags, fp32).refused("is an exported model")
    assert not (tmp_path / "out").exists()


def test_a_missing_extra_names_its_command(cli, fp32, model, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert cli("export", "--model", model, "--output", "out").refused("pip install '.[onnx]'")
    assert cli("predict", "--model", fp32, "--text", "Ada").refused("pip install '.[onnx]'")


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("model.onnx", lambda content: content[:999], "damaged"),
        ("model.onnx.data", lambda content: content[:999], "damaged"),
        ("model.onnx.data", lambda content: b"", "missing or empty"),
        ("tokenizer.json", lambda content: b"{}", "damaged"),
        ("demoner.json", lambda text: text.replace(b'"labels": [', b'"labels": ["X",'), "damaged"),
        ("demoner.json", lambda text: text.replace(b'"version"', b'"other"'), "damaged"),
        ("demoner.json", lambda text: text.replace(b'"version": 1', b'"version": 9'), "upgrade"),
    ],
)
def test_a_damaged_or_newer_export_is_refused(fp32, tmp_path, capfd, name, damage, message):
    path = shutil.copytree(fp32, tmp_path / "copy") / name
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(DemonerError, match=message):
        Tagger.from_pretrained(tmp_path / "copy")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("name", "source", "tolerance"),
    [
        ("export-v1", "v1-fixed", 1e-3),
        ("export-v1-int8", "v1-fixed", 0.02),
        ("export-v1-of-v5", "v5-fixed", 1e-3),
    ],
)
def test_stored_exports_of_every_version_predict_as_their_model_did(name, source, tolerance):
    expected = json.loads((MODELS / "expected.json").read_text())[source]
    found = Tagger.from_pretrained(MODELS / name).predict(list(expected))
    assert [[[e.start, e.end, e.label, e.score] for e in row] for row in found] == [
        [[*entity[:3], pytest.approx(entity[3], abs=tolerance)] for entity in row]
        for row in expected.values()
    ]


def test_the_working_folder_may_hold_another_exports_files(cli, write):
    other = write("mine", "model.onnx.data")
    assert cli("export", "--model", MODELS / "v1-fixed", "--output", "out").code == 0
    assert other.read_text() == "mine"


def test_a_model_that_has_no_folder_is_exported(tmp_path):
    trained = demoner.train(encoder=TINY, epochs=1, strategy="popular")
    convert.export(trained._model, tmp_path / "out", int8=False, overwrite=False)
    sentences = read_labelled(TEST)
    found, expected = emissions(tmp_path / "out", sentences), emissions_of(trained, sentences)
    np.testing.assert_allclose(found, expected, atol=1e-4)
