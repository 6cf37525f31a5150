import json
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from demoner import Sentence, Span, Tagger
from demoner.evidence.base import Batch
from demoner.evidence.terms import Terms, listed_spans
from demoner.model.crf import TagCRF
from demoner.text.schemes import iobes_tags, tags_from_spans
from demoner.text.terms import Case, TermList
from tests.helpers import TINY, json_lines, sentence

TAGS = iobes_tags(["PER", "LOC", "ORG"])
TEXT = "Marie Curie left Warsaw to study physics in Paris."
# Its words repeat, as those of real names do.
PEOPLE = [f"First{number % 100} Last{number}" for number in range(300)]


def corrected(marked, *lists, lead=20):
    """What terms make of a tagger that gives the marked entities, by `lead` at each word."""
    predicted = sentence(marked)
    tags = tags_from_spans(predicted.spans, len(predicted.words))
    scores = np.array([[lead if tag == own else 0.0 for tag in TAGS] for own in tags])
    crf = TagCRF(TAGS)
    crf.restart(normal=False)
    crf.constrain()
    batch = Batch([predicted], [0], TAGS, crf.as_arrays())
    (spans,) = batch.spans(Terms(tuple(map(TermList, lists))).weigh(batch, [scores]))
    return Sentence.from_words(predicted.words, spans)


WORDS = st.lists(st.sampled_from(["a", "b", "ab"]), min_size=1, max_size=8)


@given(WORDS, st.lists(WORDS.map(lambda words: " ".join(words[:3])), min_size=1))
def test_matches_are_those_of_trying_every_span(words, terms):
    expected = [
        (start, end, ("X",), Case.SAME)
        for start in range(len(words))
        for end in range(start + 1, len(words) + 1)
        if " ".join(words[start:end]) in terms
    ]
    assert list(TermList({"X": terms}).matches(Sentence.from_words(words))) == expected


def test_spacing_around_marks_and_in_chinese_does_not_matter():
    terms = TermList({"X": ["1,2-DMH", "北 京", "therapist"]})
    found = terms.matches(sentence("1 , 2 - DMH 在 北 京 the rapist"))
    assert [match[:2] for match in found] == [(0, 5), (6, 8)]


@pytest.mark.parametrize("others", [0, 97, 98, 300])
def test_a_term_overrules_a_sure_tagger_in_a_list_of_any_length(others):
    terms = {"ORG": ["Paris"], "O": ["Warsaw"], "LOC": ["home"], "PER": PEOPLE[:others]}
    found = corrected("[Paris|LOC] and [Warsaw|LOC] are home", terms)
    assert found == sentence("[Paris|ORG] and Warsaw are [home|LOC]")


@pytest.mark.parametrize("count", [100, 101, 300])
def test_a_list_of_people_costs_no_person_that_it_lacks(count):
    marked = "[Ada King|PER] met [Bo|PER] in [Oslo|LOC]"
    assert corrected(marked, {"PER": PEOPLE[:count]}, lead=0.1) == sentence(marked)


@pytest.mark.parametrize("terms", [{"LOC": ["Japan"]}, {"O": ["Bank"]}, {"PER": ["bank of"]}])
def test_a_term_leaves_a_longer_entity_whole_however_unsure_the_tagger(terms):
    marked = "the [Bank of Japan|ORG] said"
    assert corrected(marked, terms, lead=0.1) == sentence(marked)


@pytest.mark.parametrize(
    ("term", "marked"),
    [
        ("US", "tell us now"),
        ("US", "tell [us|PER] now"),
        ("US", "Us or them"),
        ("WHO", "Who is it"),
        ("Turkey", "we ate turkey"),
        ("White House", "a white house"),
        ("US Open", "let us open it"),
    ],
)
def test_a_name_never_tags_the_plain_word_with_its_letters(term, marked):
    assert corrected(marked, {"LOC": [term]}, lead=0.1) == sentence(marked)
    assert listed_spans(sentence(marked), [TermList({"LOC": [term]})]) == []


def test_ruling_out_a_plain_word_spares_the_name_with_its_letters():
    assert corrected("[May|PER] [may|PER]", {"O": ["may"]}, lead=0.1) == sentence("[May|PER] may")


@pytest.mark.parametrize(
    ("term", "before", "after"),
    [
        ("Japan", "JAPAN wins", "[JAPAN|LOC] wins"),
        ("oslo", "in Oslo", "in [Oslo|LOC]"),
        ("New York", "in new [york|PER]", "in [new york|LOC]"),
        ("NEW YORK", "in [New York|ORG]", "in [New York|LOC]"),
    ],
)
def test_another_case_corrects_only_an_unsure_tagger(term, before, after):
    assert corrected(before, {"LOC": [term]}, lead=1) == sentence(after)
    assert corrected(before, {"LOC": [term]}, lead=20) == sentence(before)


def test_a_match_that_does_not_count_hides_no_other():
    terms = {"ORG": ["The Oslo"], "LOC": ["Oslo"]}
    assert corrected("the Oslo fjord", terms) == sentence("the [Oslo|LOC] fjord")


def test_the_longest_term_wins_and_then_the_later_list():
    lists = {"LOC": ["New York", "Acme"]}, {"PER": ["York"], "ORG": ["Acme"]}
    expected = sentence("[New York|LOC] and [Acme|ORG]")
    assert corrected("New York and Acme", *lists) == expected
    assert listed_spans(expected, [TermList(terms) for terms in lists]) == list(expected.spans)


def test_the_tagger_chooses_among_an_ambiguous_terms_types():
    marked = "[Paris|PER] saw [Paris|LOC]"
    assert corrected(marked, {"PER": ["Paris"], "LOC": ["Paris"]}, lead=1) == sentence(marked)


def test_only_keeps_the_terms_that_rule_out_too():
    terms = TermList({"PER": ["Ada"], "LOC": ["Oslo"], "O": ["Ada Day"]}).only(["PER"])
    assert listed_spans(sentence("Ada Day in Oslo with Ada"), [terms]) == [Span(5, 6, "PER")]


def test_terms_given_to_train_are_stored_exported_and_overruled_later(cli, write, tmp_path):
    stored, later = write("physics\tMISC\n", "stored.tsv"), write("physics\tO\n", "later.tsv")
    flags = ["--encoder", TINY, "--epochs", 4, "--learning-rate", 1e-3, "--terms", stored]
    assert cli("train", *flags, "--output", "model").code == 0
    assert cli("export", "--model", "model", "--output", "export").code == 0
    stored.unlink()
    for folder in ("model", "export"):
        assert "list of terms" in (tmp_path / folder / "README.md").read_text()
        for extra in ([], ["--terms", later]):
            (record,) = json_lines(cli("predict", "--model", folder, "--text", TEXT, *extra).out)
            assert ("physics" in [e["text"] for e in record["entities"]]) == (not extra)


def test_evaluate_and_a_pickled_tagger_use_terms(cli, write, model):
    test, terms = write("I O\nleft O\nnow B-ORG\n"), write("now,ORG", "terms.csv")
    done = cli("evaluate", "--model", model, "--test", test, "--terms", terms, "--json")
    tagger = pickle.loads(pickle.dumps(Tagger.from_pretrained(model, terms=terms)))
    assert json.loads(done.out)["recall"] == tagger.evaluate(test)["recall"] == 1
