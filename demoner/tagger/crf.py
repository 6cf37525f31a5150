"""pytorch-crf's parameters and likelihood, with IOBES constraints."""

from collections.abc import Sequence

import torch
from torchcrf import CRF

from demoner.corpus.schemes import OUTSIDE, may_follow
from demoner.tagger.decoding import Transitions

# Finite, since -inf gives NaN. A step this unlikely gets no gradient, so it stays forbidden.
FORBIDDEN = -10_000.0


class TagCRF(CRF):
    def __init__(self, tags: Sequence[str]) -> None:
        super().__init__(len(tags), batch_first=True)
        self.tags = list(tags)

    @torch.no_grad()
    def restart(self, *, normal: bool) -> None:
        for parameter in self.parameters():
            parameter.normal_() if normal else parameter.zero_()

    @torch.no_grad()
    def constrain(self) -> None:
        legal = torch.tensor([[may_follow(a, b) for b in self.tags] for a in self.tags])
        legal, outside = legal.to(self.transitions.device), self.tags.index(OUTSIDE)
        self.transitions.masked_fill_(~legal, FORBIDDEN)
        self.start_transitions.masked_fill_(~legal[outside], FORBIDDEN)
        self.end_transitions.masked_fill_(~legal[:, outside], FORBIDDEN)

    def loss(self, emissions: torch.Tensor, tags: Sequence[Sequence[int]]) -> torch.Tensor:
        """Summed negative log-likelihood. `emissions` is (words of all sentences, tags)."""
        pad, device = torch.nn.utils.rnn.pad_sequence, emissions.device
        gold = pad([torch.tensor(row) for row in tags], batch_first=True, padding_value=-1)
        scores = pad(list(emissions.split([len(row) for row in tags])), batch_first=True)
        return -self(scores, gold.clamp(min=0).to(device), (gold >= 0).to(device))

    def as_arrays(self) -> Transitions:
        parameters = self.start_transitions, self.transitions, self.end_transitions
        return Transitions(*(item.detach().cpu().double().numpy() for item in parameters))
