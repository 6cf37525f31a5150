"""A trained model to an exported folder, which is written only if it tags alike."""

import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch

from demoner.errors import DemonerError
from demoner.io.readers import read_labelled
from demoner.model.demo_source import demo_ids
from demoner.runtime.reporting import notice
from demoner.runtime.workers import Workers
from demoner.store import folder as trained
from demoner.store.export import folder as exported
from demoner.store.export.families import weights_of
from demoner.store.export.files import DATA_FILE, TOKENIZER_FILE
from demoner.store.export.graph import write_graph
from demoner.store.location import DESCRIPTION_FILE, EXPORT_VERSION
from demoner.store.model import new_folder, write_description
from demoner.tagging.prediction import Predictor
from demoner.text.sentence import Sentence

_PROBE = Path(__file__).parents[2] / "example" / "dev.conll"
# Rounding errors stay well below these limits, while a wrong graph goes far past them.
_LARGEST_ERROR = {"fp32": 0.001, "int8": 0.25}


def export(
    source: Path, output: Path, device: str = "auto", *, int8: bool, overwrite: bool
) -> float:
    """Gives the error of the export's tag scores, relative to the size of the model's own."""
    workers = Workers(device).alone()
    model = trained.load(source, torch.device("cpu"), with_transformers=True)
    network, sentences = model.predictor.network, _probe_sentences()
    demo = demo_ids(model.predictor.demo_source, sentences, network.subwords)[0]
    weights, precision = weights_of(network, demo), "int8" if int8 else "fp32"
    with new_folder(output, overwrite=overwrite) as draft:
        write_graph(weights, draft, int8=int8)
        (draft / TOKENIZER_FILE).write_text(model.tokenizer.backend_tokenizer.to_str(), "utf-8")
        special_ids = asdict(network.subwords.special)
        about = {"version": EXPORT_VERSION, "precision": precision, "special_ids": special_ids}
        write_description(model, draft, about)
        shutil.copymode(draft / DESCRIPTION_FILE, draft / DATA_FILE)  # onnx makes it private.
        network.to(workers.device).forget_demo()
        notice(f"checking the export against the model on {model.describe_device()}")
        expected = _scores(model.predictor, sentences)
        found = _scores(exported.load(draft, torch.get_num_threads()).predictor, sentences)
        error = float(np.linalg.norm(found - expected) / np.linalg.norm(expected))
        if not error <= _LARGEST_ERROR[precision]:
            raise DemonerError(
                f"cannot export {source}: in {precision} its tag scores would differ from the "
                f"model's by {error:.1%}" + ("; try it without --int8" if int8 else "")
            )
    return error


def _probe_sentences() -> list[Sentence]:
    """Ordinary ones, one of a single word, and a long one."""
    sentences = read_labelled(_PROBE)
    words = [word for sentence in sentences for word in sentence.words]
    return [*sentences[:8], Sentence.from_words(words[:1]), Sentence.from_words(words)]


def _scores(predictor: Predictor, sentences: list[Sentence]) -> np.ndarray:
    demos = demo_ids(predictor.demo_source, sentences, predictor.network.subwords)
    return np.concatenate(predictor.network.emissions(sentences, demos))
