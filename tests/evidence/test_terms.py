import json
import pickle
import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import demoner
from demoner import DemonerError, Sentence, Tagger
from demoner.io.term_files import read_terms
from demoner.settings import ReadSettings
from demoner.text.terms import TermList
from demoner.training.swapping import MentionSwapper
from tests.helpers import TINY, json_lines, mentions, sentence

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


def test_terms_are_swapped_in_for_types_with_few_mentions():
    terms, plain = [TermList({"PER": ["Ada King"]})], sentence("[Bo|PER] left")
    few = MentionSwapper([plain], 0.5, terms)
    many = MentionSwapper([sentence(f"[Name{number}|PER]") for number in range(10)], 0.5, terms)
    swapped = [{swap(plain, random.Random(seed)) for seed in range(50)} for swap in (few, many)]
    assert swapped[0] == {plain, sentence("[Ada King|PER] left")}
    assert not any("Ada" in item.text for item in swapped[1])


def test_training_learns_from_terms_even_where_it_decodes_without_them():
    data = [sentence("[Ada|PER] saw [Oslo|LOC] ."), sentence("[Oslo|LOC] saw [Ada|PER] .")]
    terms = dict.fromkeys(["Paris", "Rome", "Berlin"], "PER")
    found = []
    for given_terms in (None, terms):
        tagger = demoner.train(train=data, encoder=TINY, learning_rate=1e-3, terms=given_terms)
        bare = replace(tagger._model.predictor, terms=())
        found += [e.label for e in bare.predict([sentence("Paris saw Ada .")])[0].entities[:1]]
    assert found == ["LOC", "PER"]


def test_terms_label_the_raw_text(monkeypatch):
    seen = []
    monkeypatch.setattr(
        "demoner.training.self_training.train_round", lambda *given: seen.extend(given[2])
    )
    demoner.train(
        encoder=TINY, epochs=1, unlabeled=["We eat kiwi."], terms={"kiwi": "MISC"}, rounds=1
    )
    assert ("kiwi", "MISC") in mentions([seen[0].sentence])[0]
