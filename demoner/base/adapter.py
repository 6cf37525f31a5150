"""LoRA: a low-rank change to each linear layer in the upper part of an encoder."""

import re
from collections.abc import Mapping
from typing import Any

import torch

RANK = 16
_SCALE = 2.0
# The lowest layers know words and not types, and leaving them alone shortens the backward pass.
_SHARE_LEFT_ALONE = 0.2
_LAYER_NUMBER = re.compile(r"\.(\d+)\.")


class AdaptedLinear(torch.nn.Module):
    """A frozen linear layer plus a trained low-rank one, which starts at zero."""

    def __init__(self, frozen: torch.nn.Linear) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = torch.nn.Linear(frozen.in_features, RANK, bias=False)
        self.up = torch.nn.Linear(RANK, frozen.out_features, bias=False)
        torch.nn.init.zeros_(self.up.weight)

    def forward(self, hidden_states: torch.Tensor) -> torch.Tensor:
        return self.frozen(hidden_states) + self.up(_SCALE * self.down(hidden_states))


def add_adapter(model: Any) -> dict[str, torch.nn.Parameter]:
    """Freeze a transformers model and give it an adapter. Returns the adapter's weights."""
    model.requires_grad_(False)
    for name in _adapted_layers(model):
        model.set_submodule(name, AdaptedLinear(model.get_submodule(name)))
    return {name: weight for name, weight in model.named_parameters() if weight.requires_grad}


@torch.no_grad()
def merge_adapter(model: Any, adapter: Mapping[str, torch.Tensor]) -> None:
    """Add an adapter's weights into a plain model, which then runs as fast as before."""
    for name in adapter:
        if name.endswith(".down.weight"):
            layer = name.removesuffix(".down.weight")
            weight = model.get_submodule(layer).weight
            down = adapter[name].to(weight)
            up = adapter[f"{layer}.up.weight"].to(weight)
            weight.addmm_(up, down, alpha=_SCALE)


def _adapted_layers(model: Any) -> list[str]:
    depths = {}
    for name, module in model.named_modules():
        number = _LAYER_NUMBER.search(f".{name}.")
        if number and isinstance(module, torch.nn.Linear):
            depths[name] = int(number[1])
    lowest = int(_SHARE_LEFT_ALONE * (max(depths.values(), default=0) + 1))
    return [name for name, depth in depths.items() if depth >= lowest]
