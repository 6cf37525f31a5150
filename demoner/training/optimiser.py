"""AdamW with a rate for each layer, and the running mean of the weights."""

import re
from typing import Any

import torch

from demoner.model.network import Network
from demoner.settings import Settings

_LAYER = re.compile(r"\.(\d+)\.")


def optimiser_for(network: Network, settings: Settings) -> torch.optim.Optimizer:
    """Each group's `peak` is its learning rate at the top of the schedule."""
    named = [(f".{name}", item) for name, item in network.encoder.model.named_parameters()]
    layers = {name: int(found[1]) for name, _ in named if (found := _LAYER.search(name))}
    top = max(layers.values(), default=0)
    by_rate: dict[float, list[torch.nn.Parameter]] = {}
    for name, item in named:
        layer = layers.get(name, -1 if "embed" in name else top)
        if item.requires_grad:
            rate = settings.learning_rate * settings.layer_decay ** (top - layer)
            by_rate.setdefault(rate, []).append(item)
    head = [*network.head.parameters(), *network.crf.parameters()]
    groups: list[dict[str, Any]] = [{"params": own, "peak": rate} for rate, own in by_rate.items()]
    groups.append({"params": head, "peak": settings.head_learning_rate})
    return torch.optim.AdamW(groups, weight_decay=0.0, fused=True)


class WeightMean:
    def __init__(self, count: int = 0, weights: dict[str, torch.Tensor] | None = None) -> None:
        self.count, self.weights = count, weights or {}

    @torch.no_grad()
    def add(self, weights: dict[str, torch.nn.Parameter]) -> None:
        self.count += 1
        for name, item in weights.items():
            mean = self.weights[name].to(item.device) if name in self.weights else item.clone()
            self.weights[name] = mean.lerp_(item, 1 / self.count)
