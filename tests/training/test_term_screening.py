import torch
from sklearn.linear_model import Ridge

import demoner
from demoner.text.terms import TermList
from demoner.text.words import WordStyle
from demoner.training.augmentation.term_screening import plausible_terms, scores_from_the_others
from tests.helpers import TINY


def test_the_scores_are_those_of_fitting_again_without_each_term():
    vectors = torch.randn(12, 5, generator=torch.Generator().manual_seed(0))
    types = torch.arange(12) % 3
    targets = torch.eye(3)[types] - 1 / 3
    for left_out, scores in enumerate(scores_from_the_others(vectors, types)):
        others = torch.arange(12) != left_out
        ridge = Ridge(fit_intercept=False).fit(vectors[others].numpy(), targets[others].numpy())
        expected = torch.from_numpy(ridge.predict(vectors.numpy())[left_out]) + 1 / 3
        assert torch.allclose(scores, expected.float(), atol=1e-4)


NAMES = ["Ada", "Bob", "Carl", "Dora", "Emil", "Fay", "Gus", "Hal"]
PEOPLE = [f"{first} {last}" for first in NAMES for last in NAMES]
YEARS = [str(year) for year in range(1900, 1960)]


def screened(tagger, *lists):
    network = tagger._model.predictor.network
    kept = plausible_terms(network, [TermList(by_type) for by_type in lists], WordStyle(), 1)
    return {label: sorted(terms) for label, terms in kept.items()}


def test_an_odd_term_is_left_out_however_long_its_list_is(tagger):
    for size in (20, 60):
        people, years = PEOPLE[:size], YEARS[:size]
        expected = {"PER": people, "MISC": years}
        assert screened(tagger, {"PER": [*people, "1975"], "MISC": years, "O": ["the"]}) == expected
        assert screened(tagger, {"PER": people, "MISC": years}, {"PER": ["1975"]}) == expected


def test_a_correction_that_is_not_trained_on_still_wins_in_tagging():
    terms = dict.fromkeys(PEOPLE, "PER") | dict.fromkeys(YEARS, "MISC") | {"1975": "PER"}
    tagger = demoner.train(encoder=TINY, epochs=1, terms=terms)
    (found,) = tagger.predict(["We met 1975 there."])
    assert ("1975", "PER") in [(entity.text, entity.label) for entity in found]
