"""The taggers that `tagging.py` times. Each goes from lists of words to entities or tags."""

import json
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torchcrf import CRF
from transformers import AutoModel, AutoModelForTokenClassification, AutoTokenizer, pipeline

import demoner
from demoner.store.manifest import read_manifest
from demoner.text.schemes import iobes_tags

Words = Sequence[Sequence[str]]
# From sentences and a batch size to seconds.
Timer = Callable[[Words, int], float]


def timed(tag: Callable[[Words, int], Any]) -> Timer:
    def seconds(sentences: Words, batch_size: int) -> float:
        started = time.perf_counter()
        tag(sentences, batch_size)
        return time.perf_counter() - started

    return seconds


def demoner_timer(folder: Path, warm_up: Words) -> Timer:
    """It chooses its own batches. Each run loads it anew, as it remembers its words' subwords."""

    def seconds(sentences: Words, batch_size: int) -> float:
        tagger = demoner.Tagger.from_pretrained(folder)
        tagger.predict(warm_up)
        return timed(lambda words, _: tagger.predict(words))(sentences, batch_size)

    return seconds


def pipeline_timer(folder: Path) -> Timer:
    """transformers' pipeline with the model's encoder and head, but no demonstration or CRF."""
    tags = iobes_tags(read_manifest(folder).labels)
    iob2_roles = {"O": "O", "B": "B", "S": "B", "I": "I", "E": "I"}
    as_iob2 = [iob2_roles[tag[0]] + tag[1:] for tag in tags]
    model = AutoModelForTokenClassification.from_pretrained(folder, num_labels=len(tags))
    model.config.id2label = dict(enumerate(as_iob2))
    head = load_file(folder / "head.safetensors")
    model.classifier.load_state_dict({name: head[f"head.{name}"] for name in ("weight", "bias")})
    tag = pipeline(
        "token-classification",
        model.eval(),
        tokenizer=AutoTokenizer.from_pretrained(folder),
        aggregation_strategy="first",
        device="cpu",
    )
    return timed(lambda sentences, size: tag([" ".join(s) for s in sentences], batch_size=size))


def plain_timer(folder: Path) -> Timer:
    """`[CLS] x [SEP] demo` in each row, padded batches in file order, pytorch-crf."""
    tokenizer = AutoTokenizer.from_pretrained(folder)
    encoder = AutoModel.from_pretrained(folder, add_pooling_layer=False).eval()
    weights = load_file(folder / "head.safetensors")
    crf = CRF(len(weights["head.bias"]), batch_first=True)
    crf.load_state_dict({name: weights[f"crf.{name}"] for name in crf.state_dict()})
    parts = read_manifest(folder).demonstrations.parts
    demo = [word for part in parts for word in (tokenizer.sep_token, *part)]
    pad = torch.nn.utils.rnn.pad_sequence

    @torch.inference_mode()
    def tag(sentences: Words, batch_size: int) -> list[list[int]]:
        tags = []
        for start in range(0, len(sentences), batch_size):
            batch = sentences[start : start + batch_size]
            rows = [[*words, *demo] for words in batch]
            inputs = tokenizer(rows, is_split_into_words=True, padding=True, return_tensors="pt")
            hidden_states = encoder(**inputs).last_hidden_state  # (batch, subwords, hidden)
            word_states = []
            for row, words in enumerate(batch):
                word_ids = inputs.word_ids(row)
                first_subwords = [word_ids.index(word) for word in range(len(words))]
                word_states.append(hidden_states[row, first_subwords])
            padded = pad(word_states, batch_first=True)  # (batch, words, hidden)
            emissions = padded @ weights["head.weight"].T + weights["head.bias"]
            is_word = [torch.ones(len(words), dtype=torch.bool) for words in batch]
            mask = pad(is_word, batch_first=True)
            tags += crf.decode(emissions, mask)
        return tags

    return timed(tag)


class Peer:
    """A timer in the peers' environment. Its process ends with this one."""

    def __init__(self, python: str, name: str, model: str, threads: int) -> None:
        script = Path(__file__).parent / "peers" / "timed_tagging.py"
        self._process = subprocess.Popen(
            [python, "-E", script, name, model, str(threads)],  # -E: without our PYTHONPATH.
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.versions = json.loads(self._process.stdout.readline())

    def __call__(self, sentences: Words, batch_size: int) -> float:
        print(json.dumps([sentences, batch_size]), file=self._process.stdin, flush=True)
        return float(self._process.stdout.readline())
