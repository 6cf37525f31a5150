import subprocess
import sys

import numpy as np
import pytest
import torch

import demoner
from demoner.model.demo_source import demo_ids
from demoner.model.saved_bert import SavedBert
from demoner.store import folder
from tests.helpers import FIXTURES, json_lines, sentence

SENTENCES = [sentence("Zoë left [SEP] for 北京 <s> !"), sentence("antidisestablishment " * 200)]


def scores(path, **options):
    predictor = folder.load(path, torch.device("cpu"), **options).predictor
    network = predictor.network
    assert isinstance(network.encoder.model, SavedBert) == (not options)
    demos = demo_ids(predictor.demo_source, SENTENCES, network.subwords)
    return np.concatenate(network.emissions(SENTENCES, demos))


@pytest.mark.parametrize("attention", ["one-way", "full"])
@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_it_scores_as_transformers_does_and_saves_what_transformers_reads(
    family, attention, folder_of, tmp_path
):
    given = {"strategy": "popular", "attention": attention, "epochs": 1, "batch_size": 25}
    demoner.train(encoder=folder_of(family), output=tmp_path / "first", **given)
    demoner.Tagger.from_pretrained(tmp_path / "first").save_pretrained(tmp_path / "again")
    expected = scores(tmp_path / "again", with_transformers=True)
    assert scores(tmp_path / "first") == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("name", ["v1-fixed", "v2-fixed", "v3-cuts"])
def test_it_reads_stored_folders_as_transformers_does(name):
    path = FIXTURES / "models" / name
    assert scores(path) == pytest.approx(scores(path, with_transformers=True), abs=1e-5)


def test_predicting_imports_no_transformers(model):
    script = (
        "import sys, demoner.cli\n"
        "demoner.cli.main(['predict', '--model', sys.argv[1], '--text', sys.argv[2]])\n"
        "assert 'transformers' not in sys.modules"
    )
    command = [sys.executable, "-c", script, model, "Marie Curie left Warsaw for Paris."]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert json_lines(done.stdout)[0]["entities"]
