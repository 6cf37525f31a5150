"""While it trains, a head row also moves with the other rows of its type, and of its role."""

from collections.abc import Sequence

import torch
from torch.nn.utils import parametrize

from demoner.model.network import Network
from demoner.text.schemes import split_tag

_OWN, _BY_ROLE, _BY_TYPE = 0.4, 0.6, 0.8


class _SharedChange(torch.nn.Module):
    """A tag such as I-LOC may have no example at all, so it learns from similar tags."""

    def __init__(self, tags: Sequence[str], start: torch.Tensor) -> None:
        super().__init__()
        roles, labels = zip(*map(split_tag, tags), strict=True)
        parts = [
            share * torch.tensor([[key == other for other in dict.fromkeys(keys)] for key in keys])
            for share, keys in ((_OWN, tags), (_BY_ROLE, roles), (_BY_TYPE, labels))
        ]
        self._shares = torch.cat(parts, 1).to(start)
        self.change = torch.nn.Parameter(start.new_zeros(self._shares.shape[1], *start.shape[1:]))

    def forward(self, start: torch.Tensor) -> torch.Tensor:
        return start + self._shares @ self.change


def factor_head(network: Network) -> None:
    for name in ("weight", "bias"):
        start = getattr(network.head, name).requires_grad_(False)
        parametrize.register_parametrization(network.head, name, _SharedChange(network.tags, start))


def merge_head(network: Network) -> None:
    """Back to a plain linear layer with the same scores."""
    for name in ("weight", "bias"):
        if parametrize.is_parametrized(network.head, name):
            parametrize.remove_parametrizations(network.head, name)
            getattr(network.head, name).requires_grad_(True)
