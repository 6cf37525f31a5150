"""Tagging speed against the peers, a plain BERT-CRF and the machine's limit, in one run."""

import argparse
import os
import shlex
import sys
import tempfile
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from statistics import median
from typing import Any

import torch
from contestants import Peer, Timer, Words, demoner_timer, pipeline_timer, plain_timer
from limit import encoder_operations, matrix_rate
from record import record
from transformers import AutoConfig, AutoTokenizer

from demoner.io.labelled import read_labelled
from demoner.store.export.convert import export
from demoner.store.manifest import read_manifest
from demoner.text.sampling import fixed_sample

PEERS = ("flair", "span_marker", "pipeline")


@dataclass(frozen=True)
class Contestant:
    """A `slow` one finds its batch size on a few sentences, and is timed in one round only."""

    timer: Timer
    batch_sizes: tuple[int, ...] = (0,)
    slow: bool = False


def race(
    contestants: dict[str, Contestant], sentences: Words, warm_up: Words, rounds: int
) -> tuple[dict[str, Any], list[float]]:
    """Each contestant's figures, and the matrix rate before each round."""
    results: dict[str, Any] = {name: {"seconds": []} for name in contestants}
    for name, item in contestants.items():
        item.timer(warm_up[:4], 4)
        results[name]["batch_size"] = item.batch_sizes[0] or None
        if len(item.batch_sizes) > 1:
            trial = sentences[: max(item.batch_sizes)] if item.slow else sentences
            tried = {size: round(item.timer(trial, size), 2) for size in item.batch_sizes}
            results[name] |= {"batch_size": min(tried, key=tried.get), "trials": tried}
    rates = []
    for number in range(rounds):  # They take turns, so that a slow minute slows them all.
        rates.append(matrix_rate())
        for name, item in contestants.items():
            if number == 0 or not item.slow:
                seconds = item.timer(sentences, results[name]["batch_size"])
                results[name]["seconds"].append(round(seconds, 2))
                print(f"round {number + 1}, {name}: {seconds:.2f} s", file=sys.stderr)
    return results, rates


def limits(model: Path, sentences: Words, rate: float) -> dict[str, Any]:
    tokenizer, config = AutoTokenizer.from_pretrained(model), AutoConfig.from_pretrained(model)
    encoded = tokenizer(sentences, is_split_into_words=True, add_special_tokens=False)
    lengths = [len(ids) for ids in encoded["input_ids"]]
    return {
        "subwords": sum(lengths),
        "seconds": round(encoder_operations(config, lengths) / rate, 2),
        "seconds_with_cls_and_sep": round(
            encoder_operations(config, [length + 2 for length in lengths]) / rate, 2
        ),
    }


def add_ratios(results: dict[str, Any], limit: dict[str, Any], sentences: int) -> None:
    typical = {name: median(result["seconds"]) for name, result in results.items()}
    fastest_peer = min(typical[name] for name in PEERS)
    for name, seconds in typical.items():
        results[name] |= {
            "sentences_a_second": round(sentences / seconds, 1),
            "share_of_limit": round(limit["seconds"] / seconds, 3),
            "share_of_limit_with_cls_and_sep": round(
                limit["seconds_with_cls_and_sep"] / seconds, 3
            ),
            "times_fastest_peer": round(fastest_peer / seconds, 2),
            "times_plain": round(typical["plain"] / seconds, 2),
        }


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, required=True, help="a trained BERT tagger")
    parser.add_argument("--test", required=True)
    parser.add_argument("--peers", required=True, help="the Python of the peers' environment")
    parser.add_argument("--flair", required=True, help="a Flair model on the same encoder")
    parser.add_argument("--sentences", type=int, default=300)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    model, threads = options.model, options.threads
    torch.set_num_threads(threads)
    os.environ["OMP_NUM_THREADS"] = str(threads)  # For the exports and the peers.
    everything = read_labelled(options.test)
    sentences = [list(item.words) for item in fixed_sample(everything, options.sentences)]
    warm_up = [list(item.words) for item in everything if list(item.words) not in sentences][:20]
    encoder = read_manifest(model).settings["encoder"]
    flair = Peer(options.peers, "flair", options.flair, threads)
    span_marker = Peer(options.peers, "span-marker", encoder, threads)
    pipeline = pipeline_timer(model)

    def sorted_pipeline(words: Words, batch_size: int) -> float:
        return pipeline(sorted(words, key=lambda item: len(" ".join(item))), batch_size)

    with tempfile.TemporaryDirectory() as scratch:
        for name in ("fp32", "int8"):
            export(model, Path(scratch, name), int8=name == "int8", overwrite=False)
        contestants = {
            "demoner_torch": Contestant(demoner_timer(model, warm_up)),
            "demoner_onnx": Contestant(demoner_timer(Path(scratch, "fp32"), warm_up)),
            "demoner_int8": Contestant(demoner_timer(Path(scratch, "int8"), warm_up)),
            "flair": Contestant(flair, (4, 8, 16, 32)),
            "pipeline": Contestant(pipeline, (1, 2, 4, 8, 16)),
            "pipeline_sorted": Contestant(sorted_pipeline, (8, 16, 32)),
            "span_marker": Contestant(span_marker, (1, 2, 4, 8), slow=True),
            "plain": Contestant(plain_timer(model), (10,), slow=True),
        }
        results, rates = race(contestants, sentences, warm_up, options.rounds)
    limit = limits(model, sentences, median(rates))
    add_ratios(results, limit, len(sentences))
    figures = {
        "onnxruntime": version("onnxruntime"),
        "peer_versions": flair.versions | span_marker.versions,
        "threads": threads,
        "sentences": len(sentences),
        "limit": {"gflops": [round(rate / 1e9, 1) for rate in rates], **limit},
        "taggers": results,
    }
    record("tagging", shlex.join(["python", *sys.argv]), figures)


if __name__ == "__main__":
    main()
