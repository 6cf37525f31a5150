"""pytorch-crf's parameters and likelihood, with IOBES constraints."""

from collections.abc import Collection, Sequence

import torch
from torch.nn.functional import one_hot
from torch.nn.utils.rnn import pad_sequence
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
        """Start the transition scores from a normal distribution, or else from zero."""
        for parameter in self.parameters():
            if normal:
                parameter.normal_()
            else:
                parameter.zero_()

    @torch.no_grad()
    def constrain(self) -> None:
        """Forbid the steps that IOBES does not allow. A sentence's two ends count as O."""
        steps = [[may_follow(before, after) for after in self.tags] for before in self.tags]
        legal = torch.tensor(steps, device=self.transitions.device)  # (from tag, to tag)
        outside = self.tags.index(OUTSIDE)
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
        by_sentence = emissions.split([len(row) for row in tags])
        scores = pad_sequence(list(by_sentence), batch_first=True)  # (batch, words, tags)
        gold = pad_sequence([torch.tensor(row) for row in tags], batch_first=True, padding_value=-1)
        gold = gold.to(emissions.device)  # (batch, words)
        mask = gold >= 0
        gold = gold.clamp(min=0)
        is_wrong = one_hot(gold, self.num_tags) == 0  # (batch, words, tags)
        with_margin = scores + torch.where(is_wrong, margin, 0.0)
        if not any(unsure):
            return -self(with_margin, gold, mask)

        is_sure = torch.ones(gold.shape, dtype=torch.bool)
        for row, words in enumerate(unsure):
            is_sure[row, list(words)] = False
        is_ruled_out = is_wrong & is_sure.to(emissions.device)[..., None]
        allowed = scores + torch.where(is_ruled_out, FORBIDDEN, 0.0)
        # Both likelihoods are found in one batch. The gold path's score cancels in their
        # difference, which leaves log(all paths / allowed paths).
        both = torch.cat([allowed, with_margin])
        likelihoods = self(both, gold.repeat(2, 1), mask.repeat(2, 1), reduction="none")
        return likelihoods[: len(tags)].sum() - likelihoods[len(tags) :].sum()

    def _compute_normalizer(self, emissions: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        """pytorch-crf's own keeps a (batch, tags, tags) tensor for each word.

        That takes gigabytes with hundreds of types.
        """
        if self.num_tags <= _FEW_TAGS:
            return super()._compute_normalizer(emissions, mask)
        return log_partition(
            emissions, mask, self.start_transitions, self.transitions, self.end_transitions
        )

    def as_arrays(self) -> Transitions:
        parameters = self.start_transitions, self.transitions, self.end_transitions
        return Transitions(*(scores.detach().cpu().double().numpy() for scores in parameters))


def log_partition(
    emissions: torch.Tensor,
    mask: torch.Tensor,
    start: torch.Tensor,
    step: torch.Tensor,
    end: torch.Tensor,
) -> torch.Tensor:
    """(batch,): the log of the sum over all paths, from (words, batch, tags) and (words, batch).

    `start` and `end` are (tags,), and `step` is (from tag, to tag). Each word takes one matrix
    product, and keeps only (batch, tags) for the gradient.
    """
    step_weights = step.exp()
    log_sums = start + emissions[0]  # (batch, tags)
    for scores, is_word in zip(emissions[1:], mask[1:], strict=True):
        peak = log_sums.detach().amax(1, keepdim=True)  # Subtracted, so that exp is finite.
        arriving = (log_sums - peak).exp() @ step_weights
        log_arriving = arriving.clamp(min=_NEARLY_ZERO).log() + peak
        log_sums = torch.where(is_word[:, None], log_arriving + scores, log_sums)
    return (log_sums + end).logsumexp(1)
