import itertools

import numpy as np
import pytest
import torch

from demoner.corpus.schemes import iobes_tags, spans_from_tags, tags_from_spans
from demoner.tagger.crf import TagCRF
from demoner.tagger.decoding import decode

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
        assert best.lowest_probability() == pytest.approx((chances @ agrees).min())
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
    assert 0 < best.lowest_probability() <= 1
