import json
import pickle
import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import demoner
from demoner import DemonerError, Sentence, Tagger
from demoner.corpus.term_files import read_terms
from demoner.corpus.terms import TermList
from demoner.settings import ReadSettings
from demoner.training.swapping import MentionSwapper
from tests.helpers import EXAMPLE, TINY, json_lines, sentence

TEXT = "Marie Curie left Warsaw to study physics in Paris."
FOUND = [("Marie Curie", "PER"), ("Warsaw", "LOC"), ("Paris", "LOC")]
FILLER = {f"filler{number}": "ORG" for number in range(200)}


def read(source, **settings):
    (found,) = read_terms(source, ["PER", "ORG"], ReadSettings(**settings))
    return found.by_type


def tagged(tagger, terms):
    return [(entity.text, entity.label) for entity in tagger.predict([TEXT], terms=terms)[0]]


@pytest.mark.parametrize(
    "content",
    [
        "Ada King\tPER\nAcme, Inc.\tORG\n",
        'Ada King,PER\r\n\r\n"Acme, Inc.",org',
        "\ufeffOur glossary;\n;\nType;Term;Note\nPER;Ada King;\n ORG ;Acme, Inc.;old\n",
        'id,name,label\n1,Ada King,PER\n2,"Acme, Inc.",ORG\n',
        "PER\tAda King\nORG\tAcme, Inc.\n".encode("utf-16"),
        '{"label": "PER", "pattern": "Ada King"}\n{"label": "ORG", "pattern": "Acme, Inc."}',
        '{"Ada King": "PER", "Acme, Inc.": "ORG"}',
    ],
)
def test_a_list_as_users_save_it(write, content):
    assert read(write(content)) == {"PER": ["Ada King"], "ORG": ["Acme, Inc."]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Oslo\tCITY\nAda\tPER\n", "line 1: the term 'Oslo' has the unknown type 'CITY'"),
        ("Ada\tPER\nBo\n", "line 2: expected a term and its type"),
        ('{"label": "PER", "pattern": [{"LOWER": "ada"}]}', "line 1: token patterns"),
        ("term,type\n", "no terms"),
    ],
)
def test_a_bad_list_is_refused_by_line(write, content, message):
    with pytest.raises(DemonerError, match=f"data.txt.*{message}"):
        read(write(content))


def test_the_label_map_holds_for_terms_too():
    assert read({"Ada": "PERSON", "May": "DATE"}, label_map="PERSON=PER,DATE=O") == {
        "PER": ["Ada"],
        "O": ["May"],
    }


WORDS = st.lists(st.sampled_from(["a", "A", "b", "ab"]), min_size=1, max_size=8)


@given(WORDS, st.lists(WORDS.map(lambda words: " ".join(words[:3])), min_size=1))
def test_matches_are_those_of_trying_every_span(words, terms):
    folded, expected = {term.lower() for term in terms}, {}
    for start in range(len(words)):
        for end in range(start + 1, len(words) + 1):
            if (text := " ".join(words[start:end])).lower() in folded:
                expected[start] = (start, end, ("X",), text in terms)
    found = TermList({"X": terms}).matches(Sentence.from_words(words))
    assert list(found) == list(expected.values())


def test_spacing_around_marks_and_in_chinese_does_not_matter():
    terms = TermList({"X": ["1,2-DMH", "北 京", "therapist"]})
    found = terms.matches(sentence("1 , 2 - DMH 在 北 京 the rapist"))
    assert [match[:2] for match in found] == [(0, 5), (6, 8)]


def test_a_short_list_corrects_the_tagger(tagger):
    assert tagged(tagger, None) == FOUND
    assert tagged(tagger, {"Paris": "ORG", "Warsaw": "O", "physics": "MISC"}) == [
        FOUND[0],
        ("physics", "MISC"),
        ("Paris", "ORG"),
    ]


def test_a_term_breaks_no_longer_entity_and_an_ambiguous_one_leaves_the_choice(tagger):
    assert tagged(tagger, {"Curie": "ORG", "Marie": "O"}) == FOUND
    assert tagged(tagger, [("Paris", "PER"), ("Paris", "LOC")]) == FOUND


def test_a_long_list_or_another_case_is_only_evidence(tagger):
    assert tagged(tagger, FILLER | {"to": "ORG"}) == tagged(tagger, {"TO": "ORG"}) == FOUND
    before, after = (
        tagger.predict([TEXT], terms=t)[0][-1] for t in (None, FILLER | {"Paris": "LOC"})
    )
    assert after.score > before.score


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


def test_training_swaps_terms_in_and_so_learns_them(tmp_path):
    swap = MentionSwapper([sentence("[Bo|PER] left")], 0.5, [TermList({"PER": ["Ada King"]})])
    swapped = {swap(sentence("[Bo|PER] left"), random.Random(seed)) for seed in range(20)}
    assert swapped == {sentence("[Bo|PER] left"), sentence("[Ada King|PER] left")}
    fruit = dict.fromkeys(["banana", "apple", "cherry", "lemon", "grape", "melon"], "ORG")
    rates = {"learning_rate": 1e-3, "head_learning_rate": 1e-2, "epochs": 10}
    tagger = demoner.train(train=EXAMPLE / "train.conll", encoder=TINY, terms=fruit, **rates)
    bare = replace(tagger._model.predictor, terms=())
    (found,) = bare.predict([sentence("She works for banana .")])
    assert [(entity.text, entity.label) for entity in found.entities] == [("banana", "ORG")]
