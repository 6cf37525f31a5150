"""What training, tagging and export ask of a head."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import torch

# `op("Gemm", states, weight, bias)` adds that ONNX operator to a graph and gives its output's
# name. An operand is such a name or a NumPy array, and keywords are the operator's attributes.
AddOperator = Callable[..., str]


class Head(torch.nn.Module, ABC):
    """From the encoder's states to tag scores. It is made as `SomeHead(hidden_size, tag_count)`.

    Its `state_dict` is what a model folder stores. A word may be read at two subwords. Training
    scores the mean of their states, and tagging takes the mean of their scores, so a head should
    be affine in the states unless its model reads only first subwords.
    """

    @abstractmethod
    def forward(self, states: torch.Tensor) -> torch.Tensor:
        """From (subwords, hidden) to (subwords, tags)."""

    @abstractmethod
    def export(self, op: AddOperator, states: str) -> str:
        """The same as `forward`, in an ONNX graph."""

    @abstractmethod
    def start_from(self, weight: torch.Tensor, bias: torch.Tensor) -> None:
        """Start as the scorer `states @ weight.T + bias`, given as (tags, hidden) and (tags,)."""

    @abstractmethod
    def favour(self, tag: int, bonus: float) -> None:
        """Add `bonus` to this tag's score at every word."""

    def tag_parameters(self) -> list[tuple[torch.nn.Module, str]]:
        """The parameters that have a row for each tag, each as its module and its name.

        Training lets the rows of similar tags learn together.
        """
        return []
