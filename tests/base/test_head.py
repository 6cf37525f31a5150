"""The head has no weight for any one type, and folds into a linear layer and a CRF."""

import pytest
import torch
from torch.nn.functional import normalize

from demoner.base.adapter import add_adapter, merge_adapter
from demoner.base.fitting import _MARGIN, _changes_to_lead
from demoner.base.head import BaseHead
from demoner.model.crf import FORBIDDEN
from demoner.model.pretrained import load_model
from demoner.text.schemes import iobes_tags, may_follow
from tests.helpers import TINY


@pytest.fixture
def head():
    torch.manual_seed(0)
    head = BaseHead(16)
    head.standardise(3 * torch.randn(50, 16) + 1, torch.randn(5, 16))
    for weight in head.parameters():
        weight.data += 0.1 * torch.randn_like(weight)
    return head.requires_grad_(False)


def test_the_linear_layer_scores_a_word_by_its_nearness_to_the_type_plus_its_role(head):
    words, names, sums = torch.randn(7, 16), torch.randn(3, 16), torch.randn(3, 16)
    sums[1] = 0
    weight, bias = head.linear(names, sums)
    scores = words @ weight.T + bias

    roles = head.roles((words - head.mean) / head.spread)
    for number, has_mentions in enumerate([1, 0, 1]):
        name = normalize(head.features(names[number] - head.name_centre), dim=0)
        direction = normalize(name + normalize(sums[number], dim=0), dim=0)
        nearness = head.features(words) @ direction
        expected = (head.scale[has_mentions] * nearness + head.bias[has_mentions])[:, None] + roles
        assert torch.allclose(scores[:, 1 + 4 * number : 5 + 4 * number], 10 * expected, atol=1e-4)
    assert not scores[:, 0].any()


def test_the_order_of_the_types_changes_no_score(head):
    names, sums = torch.randn(2, 16), torch.randn(2, 16)
    swapped = [0, 5, 6, 7, 8, 1, 2, 3, 4]
    weight, _ = head.linear(names, sums)
    assert torch.allclose(head.linear(names.flip(0), sums.flip(0))[0], weight[swapped], atol=1e-5)
    _, step, _ = head.transitions(2)
    assert torch.equal(step[swapped][:, swapped], step)


def test_the_transitions_forbid_what_iobes_does(head):
    tags = iobes_tags(["A", "B", "C"])
    start, step, end = head.transitions(3)
    assert (step > FORBIDDEN).tolist() == [[may_follow(a, b) for b in tags] for a in tags]
    assert (start > FORBIDDEN).tolist() == [may_follow("O", tag) for tag in tags]
    assert (end > FORBIDDEN).tolist() == [may_follow(tag, "O") for tag in tags]


def test_the_changes_make_each_gold_tag_lead_and_leave_right_words_alone():
    torch.manual_seed(0)
    scores, gold = 4 * torch.randn(200, 5), torch.randint(5, (200,))

    def leads(values):
        rivals = values.scatter(1, gold[:, None], -torch.inf)
        return values[range(200), gold] - rivals.amax(1)

    changes = _changes_to_lead(scores, gold)
    assert (leads(scores + changes) >= _MARGIN - 1e-5).all()
    assert torch.equal(changes.any(1), leads(scores) < _MARGIN) and not changes.any(1).all()


def test_a_merged_adapter_gives_the_adapted_encoders_states():
    adapted, merged, ids = load_model(TINY), load_model(TINY), torch.tensor([[101, 2000, 102]])
    before = merged(ids).last_hidden_state
    adapter = add_adapter(adapted)
    for weight in adapter.values():
        weight.data.normal_(std=0.05)
    merge_adapter(merged, adapter)
    after = merged(ids).last_hidden_state
    assert torch.allclose(after, adapted(ids).last_hidden_state, atol=1e-4)
    assert not torch.allclose(after, before, atol=0.01)
