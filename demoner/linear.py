"""Linear layers that multiply with oneDNN, for the processors on which torch's default is slow."""

from functools import cache
from typing import Any

import torch

from demoner.cores import is_amd

# oneDNN compiles a kernel for each new number of rows, which a narrower layer does not earn back.
_LEAST_WIDTH = 512


def onednn_product(
    left: torch.Tensor, right: torch.Tensor, bias: torch.Tensor | None = None
) -> torch.Tensor:
    """`left @ right.T + bias`. The public way in, `to_mkldnn`, copies its inputs and outputs."""
    return torch.ops.mkldnn._linear_pointwise(left, right, bias, "none", [], "")


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, rows: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None
    ) -> torch.Tensor:
        context.save_for_backward(rows, weight)
        return onednn_product(rows, weight, bias)

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        rows, weight = context.saved_tensors
        (gradient,) = gradients
        of_rows, of_weight, of_bias = context.needs_input_grad
        return (
            onednn_product(gradient, weight.T) if of_rows else None,
            onednn_product(gradient.T, rows.T) if of_weight else None,
            gradient.sum(0) if of_bias else None,
        )


class OneDnnLinear(torch.nn.Linear):
    def forward(self, input: torch.Tensor) -> torch.Tensor:
        is_plain = input.is_cpu and input.dtype == torch.float32 and input.numel() > 0
        if not is_plain or torch.is_autocast_enabled("cpu"):
            return super().forward(input)
        rows = _Linear.apply(input.reshape(-1, self.in_features), self.weight, self.bias)
        return rows.reshape(*input.shape[:-1], self.out_features)


def has_onednn() -> bool:
    return torch.backends.mkldnn.is_available() and hasattr(torch.ops.mkldnn, "_linear_pointwise")


@cache
def prefers_onednn() -> bool:
    """Torch multiplies with MKL, which leaves AVX-512 unused on AMD's processors."""
    has_avx512 = torch.backends.cpu.get_cpu_capability() == "AVX512"
    return is_amd() and has_avx512 and torch.backends.mkl.is_available() and has_onednn()


def use_fastest_linear(model: torch.nn.Module) -> None:
    """The weights and their names stay as they are, so the model is saved as usual."""
    if prefers_onednn():
        for module in model.modules():
            if type(module) is torch.nn.Linear and min(module.weight.shape) >= _LEAST_WIDTH:
                module.__class__ = OneDnnLinear
