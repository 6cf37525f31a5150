import numpy as np
import pytest

from demoner.evidence.terms import decode_with_terms, doubt_new_words
from demoner.model.decoding import Transitions
from demoner.text.schemes import iobes_tags
from demoner.text.term_words import TermWords, plain_words
from demoner.text.terms import TermList
from tests.helpers import sentence

TAGS = iobes_tags(["PER", "ORG"])


def names(count, repeated):
    """Terms of two words. The first is one of `repeated` words, and the second is new."""
    return [f"first{number % repeated} last{number}" for number in range(count)]


def test_words_are_found_whatever_their_case_or_script():
    assert plain_words("Ex-ＰＲＥＳＩＤＥＮＴ (北京)") == ["ex", "president", "北", "京"]


def test_the_more_of_its_words_repeat_the_more_a_list_doubts_a_new_one():
    none, some, many = (TermWords(names(200, repeated)).doubt for repeated in (200, 20, 100))
    assert 0 == none < some < many <= 4


@pytest.mark.parametrize(
    "terms",
    [
        [f"Bank of Place{number}" for number in range(300)],
        [f"Model{a} Size{b}" for a in range(30) for b in range(10)],
        [f"{name}{number}" for number in range(200) for name in ("acme", "Acme", "ACME")],
        ["+", "&"],
    ],
)
def test_a_list_made_from_a_pattern_doubts_next_to_nothing(terms):
    assert TermWords(terms).doubt < 0.1


def test_only_a_listed_type_is_doubted_and_only_at_words_that_no_list_holds():
    lists = [TermList({"ORG": names(200, 100)}), TermList({"ORG": ["Acme Ltd"], "O": ["saw"]})]
    words = sentence("FIRST7 saw ex-last3 , Acme")
    (scores,) = doubt_new_words([words], [np.zeros((5, len(TAGS)))], TAGS, lists)
    assert [(word, TAGS[tag]) for word, tag in np.argwhere(scores)] == [
        (1, tag) for tag in TAGS if tag.endswith("ORG")
    ]
    assert scores.min() == pytest.approx(-lists[0].words["ORG"].doubt)


def test_a_word_that_every_type_doubts_alike_is_as_likely_a_name_as_before():
    lists = [TermList({"ORG": names(200, 100), "PER": names(200, 100)})]
    (scores,) = doubt_new_words([sentence("Ada")], [np.zeros((1, len(TAGS)))], TAGS, lists)
    assert not scores.any()


@pytest.mark.parametrize(("count", "expected"), [(200, ["S-ORG", "S-PER"]), (100, ["S-ORG"] * 2)])
def test_a_glossary_settles_an_unlisted_name_but_corrections_do_not(count, expected):
    scores = np.zeros((2, len(TAGS)))
    scores[:, TAGS.index("S-ORG")], scores[:, TAGS.index("S-PER")] = 9, 8
    free = Transitions(np.zeros(len(TAGS)), np.zeros((len(TAGS), len(TAGS))), np.zeros(len(TAGS)))
    terms = [TermList({"ORG": names(count, count // 2)})]
    (path,) = decode_with_terms([sentence("last3 Ada")], [scores], free, TAGS, terms)
    assert [TAGS[tag] for tag in path.tags] == expected
