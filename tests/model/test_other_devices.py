"""What other configs and devices need, tried as nearly as a CPU allows."""

import json
import shutil

import pytest
import torch
import transformers

import demoner
from demoner import Tagger
from demoner.model import mps
from demoner.model.network import Network
from tests.helpers import FIXTURES, TINY, sentence

STORED = FIXTURES / "models" / "v2-fixed"
TEXTS = ["Ada King left New York.", "In Oslo Kay slept"]


def without_return_dict(folder):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"return_dict": False}))
    return folder


@pytest.mark.parametrize("family", ["bert", "deberta-v2"])
def test_an_encoder_that_asks_for_tuples_trains_like_any_other(family, folder_of, tmp_path):
    tuples = without_return_dict(shutil.copytree(folder_of(family), tmp_path / "encoder"))
    given = {"train": [sentence("[Ada|PER] left .")], "epochs": 1}
    demoner.train(encoder=tuples, output=tmp_path / "model", **given)
    expected = demoner.train(encoder=folder_of(family), **given).predict(TEXTS)
    found = Tagger.from_pretrained(tmp_path / "model").predict(TEXTS)
    assert any(expected)
    assert [[e.text for e in row] for row in found] == [[e.text for e in row] for row in expected]


def test_an_encoder_that_asks_for_tuples_retypes(tmp_path):
    transformers.AutoModelForMaskedLM.from_pretrained(TINY).save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(TINY).save_pretrained(tmp_path)
    given = {"train": [sentence("[Ada|PER] left [Oslo|LOC] .")], "epochs": 1, "retype": True}
    found = demoner.train(encoder=without_return_dict(tmp_path), **given).predict(TEXTS)
    assert any(found) and found == demoner.train(encoder=TINY, **given).predict(TEXTS)


def test_a_gpus_own_error_is_not_called_damage(monkeypatch):
    def out_of_memory(*_):
        raise torch.OutOfMemoryError("CUDA out of memory")

    monkeypatch.setattr(Network, "to", out_of_memory)
    with pytest.raises(torch.OutOfMemoryError):
        Tagger.from_pretrained(STORED)


@pytest.fixture
def emptied(monkeypatch):
    """Take every device for MPS, and list the calls that empty its cache."""
    calls = []
    monkeypatch.setattr(mps, "is_mps", lambda device: True)
    monkeypatch.setattr(mps.GRAPH_CACHE, "_shapes", set())
    monkeypatch.setattr(torch.mps, "synchronize", lambda: None)
    monkeypatch.setattr(torch.mps, "empty_cache", lambda: calls.append(True))
    return calls


def test_on_mps_attention_gets_contiguous_tensors(emptied, monkeypatch):
    attend, seen = torch.nn.functional.scaled_dot_product_attention, []

    def watched(*tensors, **options):
        seen.extend(tensor.is_contiguous() for tensor in tensors[:3])
        return attend(*tensors, **options)

    monkeypatch.setattr(torch.nn.functional, "scaled_dot_product_attention", watched)
    Tagger.from_pretrained(STORED).predict(TEXTS)
    assert seen and all(seen)


def test_on_mps_the_graph_cache_is_emptied_only_after_many_new_shapes(emptied):
    tagger = Tagger.from_pretrained(STORED)
    for _ in range(50):
        tagger.predict([["Ada"]])
    assert not emptied
    for count in range(1, 51):
        tagger.predict([["Ada"]] * count)
    assert len(emptied) == 1
