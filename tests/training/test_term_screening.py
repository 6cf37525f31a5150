import torch
from sklearn.linear_model import Ridge

from demoner.text.terms import TermList
from demoner.text.words import WordStyle
from demoner.training.term_screening import plausible_terms, scores_from_the_others


def test_the_scores_are_those_of_fitting_again_without_each_term():
    vectors = torch.randn(12, 5, generator=torch.Generator().manual_seed(0))
    types = torch.arange(12) % 3
    targets = torch.eye(3)[types] - 1 / 3
    for left_out, scores in enumerate(scores_from_the_others(vectors, types)):
        others = torch.arange(12) != left_out
        ridge = Ridge(fit_intercept=False).fit(vectors[others].numpy(), targets[others].numpy())
        expected = torch.from_numpy(ridge.predict(vectors.numpy())[left_out]) + 1 / 3
        assert torch.allclose(scores, expected.float(), atol=1e-4)


def test_a_glossarys_odd_term_is_left_out_but_a_correction_is_not(tagger):
    names = ["Ada", "Bob", "Carl", "Dora", "Emil", "Fay", "Gus", "Hal"]
    people = [f"{first} {last}" for first in names for last in names]
    years = list(map(str, range(1900, 1960)))
    glossary = TermList({"PER": [*people, "1975"], "MISC": years, "O": ["the"]})
    corrections = TermList({"PER": ["1980"]})
    network = tagger._model.predictor.network
    trusted, screened = plausible_terms(network, [glossary, corrections], WordStyle(), 1)
    assert trusted is corrections
    assert {label: sorted(terms) for label, terms in screened.by_type.items()} == {
        "PER": people,
        "MISC": years,
    }
