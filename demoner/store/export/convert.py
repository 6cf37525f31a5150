"""A trained model to an exported folder, which is written only if it tags alike."""

from pathlib import Path

import numpy as np
import torch

from demoner.errors import DemonerError
from demoner.io.labelled import read_labelled
from demoner.model.decoding import Array
from demoner.model.demo_source import demo_ids
from demoner.runtime.reporting import notice
from demoner.runtime.workers import Workers
from demoner.store import folder as trained
from demoner.store.export import folder as exported
from demoner.store.export.families import weights_of
from demoner.store.export.graph import write_graph
from demoner.store.export.limits import check_exportable
from demoner.store.export.weights import Weights
from demoner.store.files import TOKENIZER_FILE
from demoner.store.location import new_folder
from demoner.store.manifest import Export
from demoner.store.model import LoadedModel
from demoner.tagging.prediction import Predictor
from demoner.text.sentence import Sentence

_TRIAL_FILE = Path(__file__).parents[2] / "example" / "dev.conll"
# Rounding errors stay well below these limits, while a wrong graph goes far past them.
_LARGEST_ERROR = {"fp32": 0.001, "int8": 0.25}


class _ModelToExport(LoadedModel):
    """A trained model that writes its network as a graph."""

    export: Export

    def __init__(self, model: trained.TorchModel, weights: Weights, precision: str) -> None:
        self.predictor = model.predictor
        self.settings = model.settings
        self.reports = model.reports
        special_ids = model.predictor.network.subwords.special
        self.export = Export(precision=precision, special_ids=special_ids)
        self._model = model
        self._weights = weights

    def write_network(self, folder: Path) -> None:
        write_graph(self._weights, folder, int8=self.export.precision == "int8")
        tokenizer = self._model.tokenizer.backend_tokenizer
        (folder / TOKENIZER_FILE).write_text(tokenizer.to_str(), "utf-8")

    def describe_device(self) -> str:
        return self._model.describe_device()


def export(
    source: Path | trained.TorchModel,
    output: Path,
    device: str = "auto",
    *,
    int8: bool,
    overwrite: bool,
) -> float:
    """Gives the error of the export's tag scores, relative to the size of the model's own.

    A `source` that is already loaded must have transformers' own model and tokenizer.
    """
    checking_device = Workers(device).alone().device
    precision = "int8" if int8 else "fp32"
    if isinstance(source, Path):
        name = str(source)
        model = trained.load(source, torch.device("cpu"), with_transformers=True)
    else:
        name = "the tagger"
        model = source
    check_exportable(model.manifest(), name)
    network = model.predictor.network
    sentences = _trial_sentences()
    demo = demo_ids(model.predictor.demo_source, sentences, network.subwords)[0]
    to_export = _ModelToExport(model, weights_of(network, demo), precision)

    network.to(checking_device).forget_demo()
    notice(f"checking the export against the model on {to_export.describe_device()}")
    expected = _tag_scores(model.predictor, sentences)
    with new_folder(output, overwrite=overwrite) as draft:
        to_export.write(draft)
        found = _tag_scores(exported.load(draft, torch.get_num_threads()).predictor, sentences)
        error = float(np.linalg.norm(found - expected) / np.linalg.norm(expected))
        if np.isnan(error) or error > _LARGEST_ERROR[precision]:
            advice = "; try it without --int8" if int8 else ""
            raise DemonerError(
                f"cannot export {name}: in {precision} its tag scores would differ from the "
                f"model's by {error:.1%}{advice}"
            )
    return error


def _trial_sentences() -> list[Sentence]:
    """Ordinary ones, one of a single word, and a long one."""
    sentences = read_labelled(_TRIAL_FILE)
    words = [word for sentence in sentences for word in sentence.words]
    return [*sentences[:8], Sentence.from_words(words[:1]), Sentence.from_words(words)]


def _tag_scores(predictor: Predictor, sentences: list[Sentence]) -> Array:
    """(words of all the sentences, tags)"""
    demos = demo_ids(predictor.demo_source, sentences, predictor.network.subwords)
    return np.concatenate(predictor.network.emissions(sentences, demos))
