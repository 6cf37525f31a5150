import random
from collections import Counter
from dataclasses import replace

import pytest

import demoner
from demoner.text.words import WordStyle
from demoner.training.augmentation.swapping import MentionSwapper
from demoner.training.augmentation.term_examples import TermExamples
from demoner.training.schedule import Schedule
from tests.helpers import TINY, same_weights, sentence

# Ten steps of one sentence, which leave room for twenty terms.
SCHEDULE = Schedule(sentences=1, batch_size=1, epochs=10, warmup=0, average=0, seed=1)


def excerpts(sentences, by_type):
    examples = TermExamples(sentences, by_type, WordStyle(), SCHEDULE)
    steps = range(SCHEDULE.steps)
    return [found for step in steps for found in examples.at(step, random.Random(step))]


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("So we then saw [Bo|PER] at the old mill", "then saw [Ada King|PER] at the"),
        ("[Bo|PER]", "[Ada King|PER]"),
        (
            "At [Acme Steel Ltd|ORG] , [Bo|PER] left [New York City|LOC] for [Oslo|LOC]",
            "[Acme Steel Ltd|ORG] , [Ada King|PER] left [New York City|LOC]",
        ),
    ],
)
def test_a_term_takes_a_mentions_place_twice_and_no_other_mention_is_cut(marked, expected):
    sentences = [sentence("It rained"), sentence(marked)]
    terms = {"PER": ["Ada King"], "ORG": ["Fiat"], "LOC": ["Rome"], "O": ["It"]}
    found = [item for item in excerpts(sentences, terms) if "Ada" in item[1].text]
    assert found == [(1, sentence(expected))] * 2


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ({"PER": 1_000}, {}),
        ({"PER": 1_000, "LOC": 1}, {"PER": 4, "LOC": 2}),
        ({"PER": 3, "LOC": 3}, {"PER": 6, "LOC": 6}),
    ],
)
def test_terms_are_used_only_as_far_as_the_types_stay_in_balance(sizes, expected):
    sentences = [sentence("[Bo|PER]"), sentence("[Oslo|LOC]")] * 5 + [sentence("[Acme|ORG]")]
    terms = {label: [f"Name{number}" for number in range(size)] for label, size in sizes.items()}
    assert Counter(item.spans[0].label for _, item in excerpts(sentences, terms)) == expected


def test_a_long_list_adds_two_terms_for_each_sentence():
    assert len(excerpts([sentence("[Bo|PER]")], {"PER": list(map(str, range(1_000)))})) == 20


def test_a_tagger_learns_a_new_kind_of_name_for_a_type_that_has_many_mentions():
    people = ["Ada", "Bo", "Carl", "Dora", "Emil", "Fay", "Gus", "Hal", "Ivy", "Jon"]
    data = [sentence(f"[{name}|PER] saw [Oslo|LOC] .") for name in people]
    data += [sentence(f"[Oslo|LOC] saw [{name}|PER] .") for name in people]
    found = []
    listed = {str(year): "LOC" for year in range(1900, 2000, 2)}
    listed |= {f"{first} {last}": "PER" for first in people for last in people[:5]}
    for terms in (None, listed):
        tagger = demoner.train(train=data, encoder=TINY, learning_rate=1e-3, terms=terms)
        bare = replace(tagger._model.predictor, evidence=())
        entities = bare.predict([sentence("1951 saw Ada .")])[0].entities
        found.append(("1951", "LOC") in [(entity.text, entity.label) for entity in entities])
    assert found == [False, True]


def test_a_long_list_raises_the_score_of_outside_even_if_many_sentences_have_no_entity():
    data = [sentence("[Ada|PER] saw [Oslo|LOC] ."), sentence("It rained")]
    terms = {f"{label}{number}": label for label in ("PER", "LOC") for number in range(1_000)}
    without, biased = (
        demoner.train(
            train=data, encoder=TINY, learning_rate=1e-3, terms=terms, outside_bias=bias
        )._model.predictor.network.head.bias
        for bias in (0, 0.3)
    )
    assert (biased - without).tolist() == pytest.approx([0.3] + [0] * 8, abs=0.01)


def test_terms_are_swapped_in_for_types_with_few_mentions():
    terms, plain = {"PER": ["Ada King"]}, sentence("[Bo|PER] left")
    names = [sentence(f"[Name{number}|PER]") for number in range(10)]
    few, many = (MentionSwapper(data, 0.5, terms, WordStyle()) for data in ([plain], names))
    swapped = [{swap(plain, random.Random(seed)) for seed in range(50)} for swap in (few, many)]
    assert swapped[0] == {plain, sentence("[Ada King|PER] left")}
    assert not any("Ada" in item.text for item in swapped[1])


def test_a_tagger_learns_from_a_few_terms_even_where_it_decodes_without_them():
    data = [sentence("[Ada|PER] saw [Oslo|LOC] ."), sentence("[Oslo|LOC] saw [Ada|PER] .")]
    found = []
    for terms in (None, dict.fromkeys(["Paris", "Rome", "Berlin"], "PER")):
        tagger = demoner.train(train=data, encoder=TINY, learning_rate=1e-3, terms=terms)
        bare = replace(tagger._model.predictor, evidence=())
        found += [e.label for e in bare.predict([sentence("Paris saw Ada .")])[0].entities[:1]]
    assert found == ["LOC", "PER"]


def test_terms_that_are_never_entities_change_no_weight(tmp_path):
    for name, terms in {"without": None, "with": {"the": "O"}}.items():
        demoner.train(encoder=TINY, epochs=1, device="cpu", terms=terms, output=tmp_path / name)
    assert same_weights(tmp_path / "without", tmp_path / "with")
