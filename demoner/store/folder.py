"""A trained model's folder: safetensors and JSON, and never code or a pickle."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file

from demoner.errors import DemonerError
from demoner.model.demo_source import PerInputSource
from demoner.model.encoder import WordEncoder
from demoner.model.heads import HEADS
from demoner.model.network import Network
from demoner.model.saved_bert import SavedBert, SavedTokenizer, is_plain_bert
from demoner.model.subwords import Subwords
from demoner.runtime.devices import describe_device
from demoner.store.contents import check_files
from demoner.store.demo_source import restore_demo_source
from demoner.store.files import HEAD_FILE, MANIFEST_FILE
from demoner.store.manifest import Manifest, damaged, read_manifest
from demoner.store.model import LoadedModel, stored_predictor, stored_reports
from demoner.tagging.prediction import Predictor


@dataclass
class TorchModel(LoadedModel):
    predictor: Predictor[Network]
    tokenizer: Any
    settings: dict[str, Any]
    reports: dict[str, Any] = field(default_factory=dict)

    def describe_device(self) -> str:
        return f"{describe_device(self.predictor.network.encoder.device)} in fp32"

    def write_network(self, folder: Path) -> None:
        network = self.predictor.network
        network.encoder.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        weights = _head_and_crf(network).state_dict()
        on_cpu = {name: weight.cpu().contiguous() for name, weight in weights.items()}
        save_file(on_cpu, folder / HEAD_FILE)
        source = self.predictor.demo_source
        if isinstance(source, PerInputSource):
            source.strategy.save(source.choose, folder)

    def write(self, folder: Path) -> None:
        from demoner.runtime.hub import quiet_transformers  # Tagging may need no transformers.

        with quiet_transformers():
            super().write(folder)


def load(
    path: Path,
    device: torch.device,
    strategy: Any = None,
    template: Any = None,
    *,
    with_transformers: bool = False,
) -> TorchModel:
    """`strategy` and `template` are the user's own functions, if the model was trained with any.

    `with_transformers` gives that library's own model and tokenizer, even where tagging needs none.
    """
    manifest = read_manifest(path)
    check_files(path, manifest)
    if manifest.head not in HEADS:
        raise DemonerError(f"{path}: this release has no {manifest.head!r} head; upgrade demoner")
    if manifest.layout.packed and not with_transformers and is_plain_bert(path):
        tokenizer = SavedTokenizer(path)
        model, subwords = SavedBert(path, device), tokenizer.subwords
    else:
        model, tokenizer, subwords = _from_transformers(path, manifest)
    encoder = WordEncoder(model, manifest.layout, subwords.special)
    network = Network(encoder, subwords, manifest.labels, manifest.head)
    try:
        _head_and_crf(network).load_state_dict(load_file(path / HEAD_FILE))
    except RuntimeError:  # This step runs on the CPU, so the error is not a GPU's.
        raise damaged(path, f"{HEAD_FILE} does not fit the labels in {MANIFEST_FILE}") from None
    network.to(device).eval()
    demo_source = restore_demo_source(path, manifest, network, strategy, template)
    predictor = stored_predictor(path, manifest, network, demo_source, str(device))
    return TorchModel(predictor, tokenizer, manifest.settings, stored_reports(path, manifest))


def _head_and_crf(network: Network) -> torch.nn.Module:
    return torch.nn.ModuleDict({"head": network.head, "crf": network.crf})


def _from_transformers(path: Path, manifest: Manifest) -> tuple[Any, Any, Subwords]:
    from demoner.model.pretrained import Vocabulary, load_model

    vocabulary = Vocabulary(str(path), one_way=manifest.layout.one_way)
    return load_model(str(path)), vocabulary.tokenizer, vocabulary.subwords
