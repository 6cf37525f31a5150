"""Reading a `--source`: one of our model folders, or a Hugging Face token classifier."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import torch
import transformers
from safetensors.torch import load_file

from demoner.errors import DemonerError
from demoner.runtime.hub import load, load_weights
from demoner.store.files import HEAD_FILE, is_model_folder
from demoner.store.manifest import read_manifest
from demoner.store.model import stored_terms
from demoner.store.on_hub import locate
from demoner.text.schemes import iobes_tags, split_tag
from demoner.text.terms import TermList


@dataclass(frozen=True)
class SourceHead:
    """`weights` has the head's and any CRF's, by our parameters' names, with a row for each tag."""

    tags: list[str]
    weights: dict[str, torch.Tensor]

    @property
    def labels(self) -> list[str]:
        return _types_of(self.tags)


class Source:
    """`labels` are the types that it finds. A plain encoder has none. `base` is its setting."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.labels: list[str] = []
        self.base = "none"
        self._folder: Path | None = None
        config = load(transformers.AutoConfig, name)
        if any(kind.endswith("ForTokenClassification") for kind in config.architectures or ()):
            self.labels = _types_of(config.id2label.values())
        else:
            self._folder = _our_folder(name)
        if self._folder:
            manifest = read_manifest(self._folder)
            self.labels = manifest.labels
            self.base = manifest.settings.get("base", "none")

    @cached_property
    def terms(self) -> tuple[TermList, ...]:
        return stored_terms(self._folder) if self._folder else ()

    def head(self) -> SourceHead:
        if self._folder:
            return SourceHead(iobes_tags(self.labels), load_file(self._folder / HEAD_FILE))
        model, report = load_weights(
            transformers.AutoModelForTokenClassification, self.name, output_loading_info=True
        )
        head = getattr(model, "classifier", None)
        is_trained = not any(key.startswith("classifier") for key in report["missing_keys"])
        if not (is_trained and isinstance(head, torch.nn.Linear)):
            raise DemonerError(f"{self.name} has no trained tagging head; use --transfer embedder")
        tags = [model.config.id2label[index] for index in range(head.out_features)]
        bias = torch.zeros(head.out_features) if head.bias is None else head.bias.detach()
        return SourceHead(tags, {"head.weight": head.weight.detach(), "head.bias": bias})


def _our_folder(name: str) -> Path | None:
    try:
        folder = locate(name)
    except DemonerError:  # It is on the Hub, and is not a model of ours.
        return None
    return folder if is_model_folder(folder) else None


def _types_of(tags: Iterable[str]) -> list[str]:
    labels = (split_tag(tag)[1] for tag in tags)
    return list(dict.fromkeys(label for label in labels if label))
