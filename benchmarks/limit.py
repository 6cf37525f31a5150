"""The least time in which this machine could run an encoder in fp32."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch

# Rows, inner size and columns: a large square product, and a base encoder's widest layers.
_SHAPES = ((2048, 2048, 2048), (1024, 768, 3072), (1024, 3072, 768))


def _calls_a_second(work: Callable[[], object], seconds: float) -> float:
    work()
    count, started = 0, time.perf_counter()
    while (taken := time.perf_counter() - started) < seconds:
        work()
        count += 1
    return count / taken


def matrix_rate(seconds: float = 1.0) -> float:
    """Operations a second, for the shape that is fastest over `seconds`."""
    rates = []
    for rows, inner, columns in _SHAPES:
        left, right = torch.randn(rows, inner), torch.randn(inner, columns)
        product = partial(torch.mm, left, right, out=left @ right)
        rates.append(2 * rows * inner * columns * _calls_a_second(product, seconds))
    return max(rates)


def encoder_operations(config: Any, lengths: Sequence[int]) -> int:
    """Multiplications and additions in the matrix products for sequences of these lengths."""
    hidden = config.hidden_size
    weights = 4 * hidden**2 + 2 * hidden * config.intermediate_size
    a_layer = sum(2 * weights * length + 4 * hidden * length**2 for length in lengths)
    return config.num_hidden_layers * a_layer
