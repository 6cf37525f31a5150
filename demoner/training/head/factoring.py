"""While it trains, a head row also moves with the other rows of its type, and of its role."""

from collections.abc import Sequence

import torch
from torch.nn.utils import parametrize

from demoner.model.network import Network
from demoner.text.schemes import split_tag

# How far a row moves with the change of its own tag, of its role and of its type.
_BY_TAG = 0.4
_BY_ROLE = 0.6
_BY_TYPE = 0.8


class _SharedChange(torch.nn.Module):
    """A tag such as I-LOC may have no example at all, so it learns from similar tags.

    `start` is (tags, ...). `change` has a row for each tag, each role and each type.
    """

    def __init__(self, tags: Sequence[str], start: torch.Tensor) -> None:
        super().__init__()
        roles, labels = zip(*map(split_tag, tags), strict=True)
        shares = [
            _BY_TAG * _membership(tags),
            _BY_ROLE * _membership(roles),
            _BY_TYPE * _membership(labels),
        ]
        self._shares = torch.cat(shares, dim=1).to(start)
        change_count = self._shares.shape[1]
        self.change = torch.nn.Parameter(start.new_zeros(change_count, *start.shape[1:]))

    def forward(self, start: torch.Tensor) -> torch.Tensor:
        return start + self._shares @ self.change


def _membership(groups: Sequence[str]) -> torch.Tensor:
    """From each tag's group to a (tags, distinct groups) matrix with a one in each row."""
    distinct = list(dict.fromkeys(groups))
    return torch.tensor([[float(own == group) for group in distinct] for own in groups])


def factor_head(network: Network) -> None:
    for module, name in network.head.tag_parameters():
        start = getattr(module, name).requires_grad_(False)
        parametrize.register_parametrization(module, name, _SharedChange(network.tags, start))


def merge_head(network: Network) -> None:
    """Back to plain parameters that give the same scores."""
    for module, name in network.head.tag_parameters():
        if parametrize.is_parametrized(module, name):
            parametrize.remove_parametrizations(module, name)
            getattr(module, name).requires_grad_(True)
