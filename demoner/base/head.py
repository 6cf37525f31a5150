"""A head and CRF transitions in which no weight belongs to one type."""

from collections.abc import Sequence

import torch
from torch.nn.functional import normalize, pad

from demoner.model.crf import FORBIDDEN
from demoner.text.schemes import may_follow
from demoner.text.sentence import Span

_ROLES = "BIES"
_METRIC_RANK = 64
# Adam moves every weight at a like pace, so the few that must move far are stored in tenths.
_PACE = 10.0


class BaseHead(torch.nn.Module):
    """Turns a type's name and known mentions into the rows of an ordinary linear head.

    A word scores for a tag by how near it is to the tag's type, plus a score for the tag's role
    (B, I, E or S) that all types share. O scores zero.
    """

    mean: torch.Tensor
    spread: torch.Tensor

    def __init__(self, hidden_size: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(hidden_size))
        self.register_buffer("spread", torch.ones(hidden_size))
        self.metric_down = torch.nn.Linear(hidden_size, _METRIC_RANK, bias=False)
        self.metric_up = torch.nn.Linear(_METRIC_RANK, hidden_size, bias=False)
        torch.nn.init.zeros_(self.metric_up.weight)
        self.name_centre = torch.nn.Parameter(torch.zeros(hidden_size))
        self.roles = torch.nn.Linear(hidden_size, len(_ROLES))
        # The first of each pair is for a type with only a name, the second for one with mentions.
        self.scale = torch.nn.Parameter(torch.tensor([2.0, 2.0]))
        self.bias = torch.nn.Parameter(torch.tensor([-0.6, -0.8]))
        # (same type or not, from role, to role), with O as the fifth role.
        self.role_transitions = torch.nn.Parameter(torch.zeros(2, 5, 5))

    @torch.no_grad()
    def standardise(self, word_states: torch.Tensor, name_states: torch.Tensor) -> None:
        """Start from states of mean zero and length one, since a few dimensions would dominate."""
        self.mean.copy_(word_states.mean(0))
        self.spread.copy_(word_states.std(0).clamp(min=1e-4) * len(self.mean) ** 0.5)
        self.name_centre.copy_(name_states.mean(0) - self.mean)

    def features(self, states: torch.Tensor) -> torch.Tensor:
        """(..., hidden): the states in the space where words are compared with types."""
        standard = (states - self.mean) / self.spread
        return standard + self.metric_up(self.metric_down(standard))

    def mention_sums(
        self, word_states: torch.Tensor, spans: Sequence[Span], labels: Sequence[str]
    ) -> torch.Tensor:
        """(types, hidden): the sum of the directions of each type's mentions in one sentence."""
        shares = torch.zeros(len(labels), len(word_states))
        for span in spans:
            shares[labels.index(span.label), span.start : span.end] = 1 / (span.end - span.start)
        return shares.to(word_states) @ normalize(self.features(word_states), dim=-1)

    def linear(
        self, name_states: torch.Tensor, mention_sums: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """A weight (..., tags, hidden) and a bias (..., tags) that score the encoder's states.

        `name_states` is (types, hidden). `mention_sums` is (..., types, hidden), and zero for a
        type with no known mention.
        """
        names = normalize(self.features(name_states - self.name_centre), dim=-1)
        types = normalize(names + normalize(mention_sums, dim=-1), dim=-1)
        has_mentions = mention_sums.any(-1).long()
        type_weight, type_bias = self.on_states(
            self.scale[has_mentions].unsqueeze(-1) * types, self.bias[has_mentions]
        )
        role_weight = self.roles.weight / self.spread
        role_bias = self.roles.bias - role_weight @ self.mean

        weight = _PACE * (type_weight.unsqueeze(-2) + role_weight).flatten(-3, -2)
        bias = _PACE * (type_bias.unsqueeze(-1) + role_bias).flatten(-2)
        return pad(weight, (0, 0, 1, 0)), pad(bias, (1, 0))  # O comes first.

    def on_states(
        self, weight: torch.Tensor, bias: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """A linear map of the features, (..., hidden) and (...), as a map of the states."""
        on_standard = weight + weight @ self.metric_up.weight @ self.metric_down.weight
        on_states = on_standard / self.spread
        return on_states, bias - on_states @ self.mean

    def transitions(self, types: int) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """The CRF's start (tags,), step (tags, tags) and end (tags,) scores for so many types."""
        device = self.role_transitions.device
        roles = torch.tensor([len(_ROLES), *list(range(len(_ROLES))) * types], device=device)
        type_of = (torch.arange(len(roles), device=device) + len(_ROLES) - 1) // len(_ROLES)
        is_other_type = (type_of[:, None] != type_of).long()
        scores = self.role_transitions.masked_fill(~_LEGAL.to(device), FORBIDDEN)
        step = scores[is_other_type, roles[:, None], roles]
        # A sentence's two ends count as O.
        return step[0], step, step[:, 0]


def _legal_steps() -> torch.Tensor:
    """(same type or not, from role, to role): what IOBES allows."""
    one = [*(f"{role}-one" for role in _ROLES), "O"]
    other = [*(f"{role}-other" for role in _ROLES), "O"]
    return torch.tensor(
        [[[may_follow(before, after) for after in tags] for before in one] for tags in (one, other)]
    )


_LEGAL = _legal_steps()
