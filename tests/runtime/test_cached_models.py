"""Encoders in the Hub's cache, whole or in part, against a stand-in for the Hub."""

import json
import string

import pytest
import transformers
from huggingface_hub import constants, snapshot_download

from demoner.runtime import hub
from tests.mock_hub import Handler, stand_in

NAME = "someone/encoder"
SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
FILES = {
    "config.json": json.dumps({"model_type": "bert"}),
    "model.safetensors": "weights",
    "vocab.txt": "\n".join([*SPECIAL, *string.ascii_lowercase, "ada", "Ada"]),
    "tokenizer_config.json": json.dumps({"do_lower_case": False, "model_max_length": 77}),
}


@pytest.fixture
def requests(tmp_path, monkeypatch):
    """The paths that the Hub is asked for."""
    asked, route = [], Handler.route
    monkeypatch.setattr(Handler, "route", lambda *given: asked.append(given[1]) or route(*given))
    with stand_in() as server:
        files = {name: text.encode() for name, text in FILES.items()}
        server.repos[NAME] = {"private": False, "commits": [files]}
        template = server.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield asked


def test_a_downloaded_encoder_loads_without_asking_the_hub(requests):
    snapshot_download(NAME)
    requests.clear()
    assert hub.load_tokenizer(NAME).tokenize("Ada") == ["Ada"]
    assert hub.load(transformers.AutoConfig, NAME).model_type == "bert"
    assert requests == []


def test_a_tokenizer_config_that_the_cache_lacks_is_fetched(requests):
    snapshot_download(NAME, ignore_patterns="tokenizer_config.json")
    tokenizer = hub.load_tokenizer(NAME)
    assert tokenizer.tokenize("Ada") == ["Ada"] and tokenizer.model_max_length == 77


def test_a_cased_vocabulary_keeps_its_case_with_no_config_to_be_had(requests, monkeypatch):
    folder = snapshot_download(NAME, ignore_patterns="tokenizer_config.json")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    for name in (NAME, folder):
        assert hub.load_tokenizer(name).tokenize("Ada") == ["Ada"]


def test_an_uncased_vocabulary_with_no_config_is_still_lower_cased(write, tmp_path):
    write(FILES["config.json"], "config.json")
    write(FILES["vocab.txt"].removesuffix("Ada"), "vocab.txt")
    assert hub.load_tokenizer(str(tmp_path)).tokenize("Ada") == ["ada"]
