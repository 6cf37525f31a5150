"""Domain adaptation: a source tagger's head and CRF, matched by label name."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
import transformers
from safetensors.torch import load_file

from demoner.errors import DemonerError
from demoner.model.network import Network
from demoner.runtime.hub import load_weights
from demoner.runtime.reporting import notice
from demoner.store.folder import HEAD_FILE
from demoner.store.location import DESCRIPTION_FILE, read_description
from demoner.text.labels import label_key
from demoner.text.schemes import iobes_tags, split_tag

# A source in IOB2 or IO lacks some of our roles. For each, we take the first of these that it has.
_STAND_INS = {"B": "BI", "I": "IB", "E": "EIB", "S": "SBI", "O": "O"}


@dataclass(frozen=True)
class SourceHead:
    """`rows` maps each of our tags that the source knows to its row in the source's weights."""

    weights: dict[str, torch.Tensor]
    rows: dict[int, int]

    @torch.no_grad()
    def copy_into(self, network: Network) -> None:
        ours, theirs = torch.tensor(list(self.rows)), torch.tensor(list(self.rows.values()))
        parameters = dict(network.named_parameters())
        for name, source in self.weights.items():
            target = parameters[name]
            if name == "crf.transitions":
                target[ours[:, None], ours] = source[theirs[:, None], theirs].to(target)
            else:
                target[ours] = source[theirs].to(target)


def _read(source: str) -> tuple[list[str], dict[str, torch.Tensor]]:
    if (Path(source) / DESCRIPTION_FILE).is_file():
        labels = read_description(Path(source))["labels"]
        return iobes_tags(labels), load_file(Path(source, HEAD_FILE))
    model, report = load_weights(
        transformers.AutoModelForTokenClassification, source, output_loading_info=True
    )
    head = getattr(model, "classifier", None)
    is_trained = not any(key.startswith("classifier") for key in report["missing_keys"])
    if not (is_trained and isinstance(head, torch.nn.Linear)):
        raise DemonerError(f"{source} has no trained tagging head; use --transfer embedder")
    tags = [model.config.id2label[index] for index in range(head.out_features)]
    bias = torch.zeros(head.out_features) if head.bias is None else head.bias.detach()
    return tags, {"head.weight": head.weight.detach(), "head.bias": bias}


def source_head(source: str, labels: Sequence[str]) -> SourceHead:
    tags, weights = _read(source)
    parsed = [split_tag(tag) for tag in tags]
    places = {(role, label_key(label)): index for index, (role, label) in enumerate(parsed)}
    rows = {}
    for index, (role, label) in enumerate(map(split_tag, iobes_tags(labels))):
        keys = [(other, label_key(label)) for other in _STAND_INS[role]]
        if found := [places[key] for key in keys if key in places]:
            rows[index] = found[0]
    _explain(source, labels, list(dict.fromkeys(label for _, label in parsed if label)))
    return SourceHead(weights, rows)


def _explain(source: str, ours: Sequence[str], theirs: Sequence[str]) -> None:
    new = [label for label in ours if label_key(label) not in set(map(label_key, theirs))]
    unused = [label for label in theirs if label_key(label) not in set(map(label_key, ours))]
    if len(new) == len(ours):
        raise DemonerError(
            f"--transfer full matches types by name, but {source} has {', '.join(theirs)} and the "
            f"data has {', '.join(ours)}; use --transfer embedder, or rename with --label-map"
        )
    if new:
        notice(f"the source has no {', '.join(new)}: the head starts afresh for these types")
    if unused:
        notice(f"the data has no {', '.join(unused)}: the source's head for these is left behind")
