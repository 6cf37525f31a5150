"""Two precautions for Apple's GPUs. Other devices need neither."""

from collections.abc import Hashable

import torch

# A pass with new shapes can leave tens of megabytes of graphs behind.
_MOST_SHAPES = 32


def is_mps(device: torch.device) -> bool:
    return device.type == "mps"


def for_attention(tensor: torch.Tensor) -> torch.Tensor:
    """On MPS, attention can give wrong values for a transposed view (pytorch/pytorch#181133)."""
    return tensor.contiguous() if is_mps(tensor.device) else tensor


class GraphCache:
    """MPS compiles a graph for each new shape, and keeps it until `empty_cache` is called.

    Nearly every packed row has a new shape. See pytorch/pytorch#181485.
    """

    def __init__(self) -> None:
        self._shapes: set[Hashable] = set()

    def make_room(self, device: torch.device, shape: Hashable) -> None:
        """Call this before each forward pass."""
        if not is_mps(device) or shape in self._shapes:
            return
        if len(self._shapes) >= _MOST_SHAPES:
            torch.mps.synchronize()  # Queued work may still need its graphs.
            torch.mps.empty_cache()
            self._shapes.clear()
        self._shapes.add(shape)


# torch has one cache for the whole process.
GRAPH_CACHE = GraphCache()
