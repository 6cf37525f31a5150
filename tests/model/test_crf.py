import itertools

import numpy as np
import pytest
import torch

from demoner.model.crf import TagCRF
from demoner.model.decoding import decode
from demoner.text.schemes import iobes_tags, spans_from_tags, tags_from_spans

TAGS = iobes_tags(["A", "Z"])
LENGTHS = [3, 1, 4, 2, 4]


def made(constrained):
    torch.manual_seed(0)
    crf = TagCRF(TAGS)
    crf.restart(normal=True)
    if constrained:
        crf.constrain()
    return crf, [2 * torch.randn(length, len(TAGS)) for length in LENGTHS]


def every_path(crf, emissions):
    """All tag sequences and their probabilities."""
    moves, scores = crf.as_arrays(), emissions.double().numpy()
    paths = np.array(list(itertools.product(range(len(TAGS)), repeat=len(scores))))
    totals = moves.start[paths[:, 0]] + moves.end[paths[:, -1]]
    totals += scores[np.arange(len(scores)), paths].sum(1)
    totals += moves.step[paths[:, :-1], paths[:, 1:]].sum(1)
    return paths, np.exp(totals - np.logaddexp.reduce(totals))


@pytest.mark.parametrize("constrained", [True, False])
def test_viterbi_marginals_and_likelihood_agree_with_enumeration(constrained):
    crf, emissions = made(constrained)
    decoded = decode([item.numpy() for item in emissions], crf.as_arrays())
    likelihood = 0
    for scores, best in zip(emissions, decoded, strict=True):
        paths, chances = every_path(crf, scores)
        assert best.tags == paths[chances.argmax()].tolist()
        likelihood += np.log(chances.max())
        agrees = paths == best.tags
        for start, end in itertools.combinations(range(len(scores) + 1), 2):
            assert best.probability(start, end) == pytest.approx(
                chances[agrees[:, start:end].all(1)].sum()
            )
        every_tag = paths[..., None] == np.arange(scores.shape[1])
        assert best.marginals() == pytest.approx(np.tensordot(chances, every_tag, 1), abs=1e-6)
        assert min(best.tag_probabilities()) == pytest.approx((chances @ agrees).min())
    loss = crf.loss(torch.cat(emissions), [best.tags for best in decoded])
    assert loss.item() == pytest.approx(-likelihood, abs=1e-4)


@pytest.mark.parametrize("margin", [0, 3])
def test_a_margin_and_unsure_words_agree_with_enumeration(margin):
    crf, emissions = made(True)
    tags = [best.tags for best in decode([(-e).numpy() for e in emissions], crf.as_arrays())]
    unsure, expected = [{1}, set(), {0, 3}, {0, 1}, set()], 0
    for scores, gold, free in zip(emissions, tags, unsure, strict=True):
        paths, chances = every_path(crf, scores)
        allowed = np.delete(paths == gold, list(free), 1).all(1)
        rivals = chances @ np.exp(margin * (paths != gold).sum(1))
        expected += np.log(rivals / chances[allowed].sum())
    loss = crf.loss(torch.cat(emissions), tags, unsure, margin)
    assert loss.item() == pytest.approx(expected, abs=1e-3)


def test_an_entitys_score_is_the_probability_of_that_exact_span_and_type():
    crf, emissions = made(True)
    checked = 0
    for scores in emissions:
        (best,) = decode([scores.numpy()], crf.as_arrays())
        paths, chances = every_path(crf, scores)
        for span in spans_from_tags(TAGS[tag] for tag in best.tags):
            holds = [span in spans_from_tags(TAGS[tag] for tag in path) for path in paths]
            assert best.probability(span.start, span.end) == pytest.approx(chances[holds].sum())
            checked += 1
    assert checked > 3


def test_a_long_sentence_decodes_legally_and_as_pytorch_crf_does():
    crf, _ = made(True)
    scores = 10 * torch.randn(700, len(TAGS))
    (best,) = decode([scores.numpy()], crf.as_arrays())
    tags = [TAGS[tag] for tag in best.tags]
    assert tags == tags_from_spans(spans_from_tags(tags), len(tags))
    assert [best.tags] == crf.double().decode(scores[None].double(), torch.ones(1, 700).bool())
    assert 0 < min(best.tag_probabilities()) <= 1


@pytest.mark.parametrize("constrained", [True, False])
@pytest.mark.parametrize("unsure", [(), [{1}, set(), {0, 3}, {0, 1}, set()]])
def test_the_sums_for_many_tags_are_pytorch_crfs(constrained, unsure, monkeypatch):
    crf, emissions = made(constrained)
    tags = [best.tags for best in decode([(-e).numpy() for e in emissions], crf.as_arrays())]
    scores = (5 * torch.cat(emissions)).requires_grad_()

    def loss_and_gradients():
        loss = crf.loss(scores, tags, unsure, 3)
        return loss, *torch.autograd.grad(loss, [scores, *crf.parameters()])

    expected = loss_and_gradients()
    monkeypatch.setattr("demoner.model.crf._FEW_TAGS", 0)
    torch.testing.assert_close(loss_and_gradients(), expected, atol=2e-3, rtol=1e-4)


def test_300_types_keep_little_for_the_backward_pass():
    crf, kept = TagCRF(iobes_tags([f"T{number}" for number in range(300)])), {}

    def keep(tensor):
        kept[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
        return tensor

    with torch.autograd.graph.saved_tensors_hooks(keep, lambda tensor: tensor):
        loss = crf.loss(torch.randn(200, 1201, requires_grad=True), [[0] * 40] * 5)
    assert loss.isfinite() and sum(kept.values()) < 30e6
