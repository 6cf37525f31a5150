"""Updating the weights by AdamW with a rate for each layer, and keeping their running mean."""

import re
from collections.abc import Mapping
from typing import Any

import torch

from demoner.model.network import Network
from demoner.runtime.workers import Workers
from demoner.settings import Settings

_LAYER_NUMBER = re.compile(r"\.(\d+)\.")
_MAX_GRADIENT_NORM = 1.0
# Each overflow halves the loss scale, which starts at 2**16. After this many, it is not the cause.
_MOST_OVERFLOWS_IN_A_ROW = 24


class Optimiser:
    """With `scales_loss`, the loss is multiplied up so that fp16 gradients do not round to zero."""

    def __init__(
        self, network: Network, settings: Settings, workers: Workers, *, scales_loss: bool
    ) -> None:
        self._workers = workers
        self._parameters = list(network.trained_weights().values())
        groups = parameter_groups(network, settings)
        self._adamw = torch.optim.AdamW(groups, weight_decay=0.0, fused=True)
        self._scaler = torch.amp.GradScaler(workers.device.type, enabled=scales_loss)
        # A scaler starts when it first scales, and a process may get no sentence in a step.
        self._scaler.scale(torch.ones((), device=workers.device))
        self._overflows_in_a_row = 0

    def backward(self, loss: torch.Tensor) -> None:
        self._scaler.scale(loss).backward()

    def update(self, rate_factor: float) -> bool:
        """Apply all processes' gradients. If any is not finite, return False instead."""
        self._workers.sum_gradients(self._parameters)
        self._scaler.unscale_(self._adamw)
        norm = torch.nn.utils.clip_grad_norm_(self._parameters, _MAX_GRADIENT_NORM)
        is_finite = bool(norm.isfinite())
        if is_finite:
            for group in self._adamw.param_groups:
                group["lr"] = group["peak"] * rate_factor
            self._scaler.step(self._adamw)
            self._overflows_in_a_row = 0
        else:
            self._overflows_in_a_row += 1
        self._scaler.update()
        self._adamw.zero_grad()
        return is_finite

    @property
    def may_try_again(self) -> bool:
        """Whether gradients that were not finite might be, now that the loss scale is lower."""
        return self._scaler.is_enabled() and self._overflows_in_a_row < _MOST_OVERFLOWS_IN_A_ROW

    def state(self) -> dict[str, Any]:
        return {"adamw": self._adamw.state_dict(), "scaler": self._scaler.state_dict()}

    def restore(self, state: Mapping[str, Any]) -> None:
        self._adamw.load_state_dict(state["adamw"])
        # A run that was not in fp16, as on another device, saved no scale. Ours then starts anew.
        if state["scaler"]:
            self._scaler.load_state_dict(state["scaler"])


def parameter_groups(network: Network, settings: Settings) -> list[dict[str, Any]]:
    """Each group's `peak` is its learning rate at the top of the schedule."""
    parameters = dict(network.encoder.model.named_parameters())
    layer_of = {}
    for name in parameters:
        if number := _LAYER_NUMBER.search(f".{name}"):
            layer_of[name] = int(number[1])
    top = max(layer_of.values(), default=0)

    by_rate: dict[float, list[torch.nn.Parameter]] = {}
    for name, parameter in parameters.items():
        # Of the parts outside the layers, embeddings lie below them all and the rest on top.
        layer = layer_of.get(name, -1 if "embed" in name else top)
        if parameter.requires_grad:
            rate = settings.learning_rate * settings.layer_decay ** (top - layer)
            by_rate.setdefault(rate, []).append(parameter)
    groups: list[dict[str, Any]] = [{"params": own, "peak": rate} for rate, own in by_rate.items()]
    head_and_crf = [*network.head.parameters(), *network.crf.parameters()]
    return [*groups, {"params": head_and_crf, "peak": settings.head_learning_rate}]


class WeightMean:
    def __init__(self, count: int = 0, weights: dict[str, torch.Tensor] | None = None) -> None:
        self.count = count
        self.weights = weights or {}

    @torch.no_grad()
    def add(self, weights: Mapping[str, torch.Tensor]) -> None:
        self.count += 1
        for name, latest in weights.items():
            if name in self.weights:
                mean = self.weights[name].to(latest.device)  # A checkpoint's is on the CPU.
                self.weights[name] = mean.lerp_(latest, 1 / self.count)
            else:
                self.weights[name] = latest.clone()


def copy_to_cpu(weights: Mapping[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    return {name: tensor.detach().to("cpu", copy=True) for name, tensor in weights.items()}
