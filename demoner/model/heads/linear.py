"""One linear layer, with a row for each tag."""

import torch

from demoner.model.heads.base import AddOperator, Head


class LinearHead(torch.nn.Linear, Head):
    def export(self, op: AddOperator, states: str) -> str:
        weight = self.weight.detach().cpu().numpy()
        bias = self.bias.detach().cpu().numpy()
        return op("Gemm", states, weight.T, bias)

    @torch.no_grad()
    def start_from(self, weight: torch.Tensor, bias: torch.Tensor) -> None:
        self.weight.copy_(weight)
        self.bias.copy_(bias)

    @torch.no_grad()
    def favour(self, tag: int, bonus: float) -> None:
        self.bias[tag] += bonus

    def tag_parameters(self) -> list[tuple[torch.nn.Module, str]]:
        return [(self, "weight"), (self, "bias")]
