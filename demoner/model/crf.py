"""pytorch-crf's parameters and likelihood, with IOBES constraints."""

from collections.abc import Collection, Sequence

import torch
from torchcrf import CRF

from demoner.model.decoding import Transitions
from demoner.text.schemes import OUTSIDE, may_follow

# Minus infinity would give NaN. A score this low gets no gradient, so training cannot raise it.
FORBIDDEN = -10_000.0
_FEW_TAGS = 80
_NEARLY_ZERO = 1e-30  # The logarithm of zero would have no gradient.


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

    def loss(
        self,
        emissions: torch.Tensor,
        tags: Sequence[Sequence[int]],
        unsure: Sequence[Collection[int]] = (),
        margin: float = 0.0,
    ) -> torch.Tensor:
        """Summed negative log-likelihood. `emissions` is (words of all sentences, tags).

        Each wrong tag competes with `margin` added. A sentence's `unsure` words may take any tag.
        """
        pad, device = torch.nn.utils.rnn.pad_sequence, emissions.device
        scores = pad(list(emissions.split([len(row) for row in tags])), batch_first=True)
        gold = pad([torch.tensor(row) for row in tags], batch_first=True, padding_value=-1)
        is_sure = torch.ones_like(gold)
        for row, words in zip(is_sure, unsure, strict=False):
            row[list(words)] = 0
        gold, is_sure = torch.stack([gold, is_sure]).to(device)
        mask, gold = gold >= 0, gold.clamp(min=0)
        is_wrong = 1 - torch.nn.functional.one_hot(gold, self.num_tags)
        rivals = scores + margin * is_wrong
        if not any(unsure):
            return -self(rivals, gold, mask)
        # The gold path's score cancels in this difference, leaving log(all paths / allowed paths).
        allowed = scores + FORBIDDEN * is_wrong * is_sure[..., None]
        both = self(torch.cat([allowed, rivals]), gold.repeat(2, 1), mask.repeat(2, 1), "none")
        return both[: len(tags)].sum() - both[len(tags) :].sum()

    def _compute_normalizer(self, emissions: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        """The log of the sum over all paths, from (words, batch, tags) and (words, batch).

        pytorch-crf keeps a (batch, tags, tags) tensor for each word, which takes gigabytes with
        hundreds of types. A matrix product gives the same sums and keeps only (batch, tags).
        """
        if self.num_tags <= _FEW_TAGS:
            return super()._compute_normalizer(emissions, mask)
        weights, sums = self.transitions.exp(), self.start_transitions + emissions[0]
        for scores, is_word in zip(emissions[1:], mask[1:], strict=True):
            peak = sums.detach().amax(1, keepdim=True)
            arriving = ((sums - peak).exp() @ weights).clamp(min=_NEARLY_ZERO).log() + peak
            sums = torch.where(is_word[:, None], arriving + scores, sums)
        return (sums + self.end_transitions).logsumexp(1)

    def as_arrays(self) -> Transitions:
        parameters = self.start_transitions, self.transitions, self.end_transitions
        return Transitions(*(item.detach().cpu().double().numpy() for item in parameters))
