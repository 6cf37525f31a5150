"""Tagging speed against a plain BERT-CRF with the same weights, sentences and threads."""

import argparse
import shlex
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from record import record
from safetensors.torch import load_file
from torchcrf import CRF
from transformers import AutoModel, AutoTokenizer

import demoner
from demoner.corpus.readers import read_labelled
from demoner.corpus.sampling import fixed_sample
from demoner.tagger.location import read_description

Words = Sequence[Sequence[str]]


def plain_tagger(folder: Path) -> Callable[[Words], list[list[int]]]:
    """`[CLS] x [SEP] demo` in each row, padded batches of 10 in file order, pytorch-crf."""
    tokenizer = AutoTokenizer.from_pretrained(folder)
    encoder = AutoModel.from_pretrained(folder, add_pooling_layer=False).eval()
    weights = load_file(folder / "head.safetensors")
    crf = CRF(len(weights["head.bias"]), batch_first=True)
    crf.load_state_dict({name: weights[f"crf.{name}"] for name in crf.state_dict()})
    parts = read_description(folder)["demonstrations"]["parts"]
    demo = [word for part in parts for word in (tokenizer.sep_token, *part)]
    pad = torch.nn.utils.rnn.pad_sequence

    @torch.inference_mode()
    def tag(sentences: Words) -> list[list[int]]:
        tags = []
        for start in range(0, len(sentences), 10):
            batch = sentences[start : start + 10]
            rows = [[*words, *demo] for words in batch]
            inputs = tokenizer(rows, is_split_into_words=True, padding=True, return_tensors="pt")
            states = encoder(**inputs).last_hidden_state
            firsts = [
                states[row, [inputs.word_ids(row).index(word) for word in range(len(words))]]
                for row, words in enumerate(batch)
            ]
            emissions = pad(firsts, True) @ weights["head.weight"].T + weights["head.bias"]
            mask = pad([torch.ones(len(words), dtype=torch.bool) for words in batch], True)
            tags += crf.decode(emissions, mask)
        return tags

    return tag


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--test", required=True)
    parser.add_argument("--sentences", type=int, default=500)
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    sentences = [
        item.words for item in fixed_sample(read_labelled(options.test), options.sentences)
    ]
    taggers = {
        "plain": plain_tagger(options.model),
        "demoner": demoner.Tagger.from_pretrained(options.model).predict,
    }
    seconds: dict[str, list[float]] = {name: [] for name in taggers}
    for tag in taggers.values():
        tag(sentences[:20])
    for _ in range(options.rounds):  # In turns, so that a slow spell hits both.
        for name, tag in taggers.items():
            started = time.perf_counter()
            tag(sentences)
            seconds[name].append(round(time.perf_counter() - started, 2))
    figures = {
        "threads": torch.get_num_threads(),
        "seconds": seconds,
        "sentences_a_second": {n: round(len(sentences) / min(s), 1) for n, s in seconds.items()},
        "speed_up": round(min(seconds["plain"]) / min(seconds["demoner"]), 2),
    }
    record("tagging", shlex.join(["python", *sys.argv]), figures)


if __name__ == "__main__":
    main()
