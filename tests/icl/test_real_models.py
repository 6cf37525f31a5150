"""A real chat model, run locally and behind a real server."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
import transformers

import demoner
from demoner.icl.generation import SharedPrefixGenerator, plain_generate, shares_prefixes
from demoner.icl.local import LocalModel
from demoner.icl.requests import Request
from demoner.icl.settings import METHODS
from tests.helpers import sentence

CHAT = "HuggingFaceTB/SmolLM2-135M-Instruct"
TRAIN = [sentence("[Ada|PER] left [Oslo|LOC] ."), sentence("[Bo|PER] slept .")]
TEST = [sentence("[Marie|PER] left [Paris|LOC] ."), sentence("[Tom|PER] ran .")]
SMALL = {"vocab_size": 50, "hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}


@pytest.fixture(scope="module")
def backend():
    return LocalModel(CHAT, batch_size=8)


def random_model(family, **options):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(family, initializer_range=0.5, **SMALL, **options)
    return transformers.AutoModelForCausalLM.from_config(config).eval()


@pytest.mark.parametrize("family", ["llama", "qwen2"])
def test_the_shared_prefix_changes_no_answer(family):
    model = random_model(family, num_key_value_heads=2, intermediate_size=64)
    assert shares_prefixes(model)
    prefix, stops = [3 + number % 40 for number in range(600)], {7, 8, 9}
    generator = SharedPrefixGenerator(model, stops)
    for prompts in ([prefix + [4, 5], prefix + [6], prefix], [prefix[:90] + [1]], [[2], [3, 4]]):
        jobs = [(prompt, Request((), 12)) for prompt in prompts]
        assert generator.generate(jobs) == plain_generate(model, stops, jobs)


def test_sampling_follows_each_requests_own_seed():
    generator = SharedPrefixGenerator(random_model("llama", intermediate_size=64), ())
    jobs = [([3, 4, 5], Request((), 10, 2.0, seed)) for seed in (1, 2)]
    first, second = generator.generate(jobs)
    assert first != second and generator.generate(jobs[1:]) == [second]


def test_models_that_a_mask_would_change_get_plain_rows():
    assert not shares_prefixes(
        random_model("mistral", sliding_window=8, num_key_value_heads=2, intermediate_size=64)
    )
    assert not shares_prefixes(random_model("bloom"))


def test_a_config_that_asks_for_tuples_changes_no_answer(tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained(CHAT)
    model = random_model("llama", intermediate_size=64)
    model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    tokenizer.save_pretrained(tmp_path)
    model.save_pretrained(tmp_path)
    requests = [Request(("Ada left.",), 4)]
    usual = list(LocalModel(str(tmp_path), 1)(requests))
    config = tmp_path / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"return_dict": False}))
    assert list(LocalModel(str(tmp_path), 1)(requests)) == usual


@pytest.mark.parametrize("method", METHODS)
def test_every_method_runs_on_a_real_model(method, backend, monkeypatch, tmp_path):
    monkeypatch.setattr("demoner.icl.local.LocalModel", lambda *_: backend)  # Loaded once.
    tagger = demoner.LLMTagger(
        train=TRAIN, llm=CHAT, method=method, max_tokens=8, samples=2, cache=tmp_path
    )
    found = tagger.evaluate(TEST)
    answers = [file.read_text() for file in tmp_path.rglob("*.json")]
    assert len(answers) == (4 if method in ("single-type", "self-consistency") else 2)
    assert found["sentences"] == 2 and found["prompt_tokens"] > 100
    assert all('"text": ""' not in answer for answer in answers)


def test_a_prompt_past_the_context_is_refused(backend):
    with pytest.raises(demoner.DemonerError, match="past the context"):
        list(backend([Request(("word " * 9000,), 8)]))


def test_a_real_server_answers_as_the_local_model_does(backend, tmp_path, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", CHAT, "--device", "cpu"]
    command += ["--dtype", "float32", "--host", "127.0.0.1", "--port", str(port)]
    tagger = demoner.LLMTagger(
        train=TRAIN, llm=CHAT, base_url=f"http://127.0.0.1:{port}/v1", max_tokens=8, cache=tmp_path
    )
    with subprocess.Popen(command, env=os.environ | {"HF_HUB_OFFLINE": "1"}) as server:
        try:
            for _ in range(600):
                with socket.socket() as probe:
                    if server.poll() is not None or not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.3)
            found = tagger.evaluate(TEST[:1])
        finally:
            server.kill()
    ((_, local),) = backend([Request(tuple(tagger.prompts(TEST[0].words)), 8)])
    (stored,) = tmp_path.rglob("*.json")
    assert json.loads(stored.read_text())["reply"]["text"] == local.text != ""
    assert found["prompt_tokens"] == local.prompt_tokens
