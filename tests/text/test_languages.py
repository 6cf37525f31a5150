"""From raw text, a tagger can give every entity of its training data."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import demoner
from demoner import Tagger
from demoner.io.labelled import read_labelled
from demoner.model.pretrained import Vocabulary
from demoner.settings import ReadSettings
from demoner.text.documents import input_sentences
from demoner.text.reach import learn_style, out_of_reach
from demoner.text.words import WordStyle
from tests.helpers import FIXTURES, TINY, mentions, sentence

LANGUAGES = sorted((FIXTURES / "inputs" / "languages").iterdir())


def marked(*texts):
    """Raw records from "[Ada]s hat"."""
    spans = [(text.index("["), text.index("]") - 1) for text in texts]
    plain = [text.replace("[", "").replace("]", "") for text in texts]
    records = [{"text": t, "label": [[*span, "X"]]} for t, span in zip(plain, spans, strict=True)]
    return read_labelled(records, ReadSettings(offsets="characters"))


def words(text, style):
    return " ".join(text[start:end] for start, end in style.split(text))


@pytest.mark.parametrize("path", LANGUAGES, ids=lambda path: path.name)
def test_a_saved_tagger_gives_its_training_entities_from_raw_text(path, tmp_path):
    records = read_labelled(path)
    assert out_of_reach(records, WordStyle())
    rates = {"learning_rate": 1e-3, "head_learning_rate": 1e-2, "dropout": 0}
    demoner.train(train=path, encoder=TINY, output=tmp_path / "model", **rates)
    found = Tagger.from_pretrained(tmp_path / "model").predict([item.text for item in records])
    assert [[(e.text, e.label) for e in row] for row in found] == mentions(records)


@pytest.mark.parametrize(
    ("training", "text", "split"),
    [
        (["l'[Italie]", "d'[Ardelis]"], "qu'Orsel", "qu' Orsel"),
        (["[Ankara]'da", "[Bursa]'ya"], "İzmir'den", "İzmir 'den"),
        (["[Szeged]en van", "[Budapest]en"], "Debrecenben van", "Debrecenb en van"),
        (["[Honda]s are cars"], "Hondas in Paris", "Honda s in Paris"),
        (["[สมชาย]ไปกรุงเทพเมื่อวานนี้"], "ไปที่ Oslo", "ไ ป ที่ Oslo"),
        (["و[مصر] هنا", "و[تونس] هناك"], "ولبنان هنا", "و لبنان هنا"),
    ],
)
def test_a_cut_is_as_general_as_the_data_supports(training, text, split):
    assert words(text, learn_style(marked(*training))) == split


def test_words_that_end_in_an_apostrophe_teach_elision():
    style = learn_style([sentence("l' [Italie|LOC] et d' [Orvèle|LOC]")])
    assert words("l’Espagne qu'Ada", style) == "l’ Espagne qu' Ada"


def test_no_rule_spells_out_a_word_of_the_training_text():
    records = read_labelled(FIXTURES / "inputs" / "labels" / "private.jsonl")
    records += marked("We saw [Panic! At The Disco] there.", "[Okafor. Holdings] grew.")
    style = learn_style(records)
    rules = " ".join([*style.inner_cuts, *style.no_stops]).lower()
    assert not any(word in rules for word in ("jane", "private", "4481920", "okafor", "panic"))
    assert not style.holds_text
    assert out_of_reach(records, WordStyle()) and not out_of_reach(records, style)


def test_an_older_models_rules_still_apply_and_count_as_text():
    style = WordStyle(inner_cuts=("MRN44|Okafor",))
    assert words("MRN44Okafor MRN55Okafor", style) == "MRN44 Okafor MRN55Okafor"
    assert style.holds_text and WordStyle(no_stops=("Okafor.",)).holds_text
    assert not WordStyle(inner_cuts=("*'|*", "*|en", "HANGUL"), no_stops=("0.", "Aa.")).holds_text


PIECE = st.text(st.sampled_from("aaB3 .'-서울ก林"), max_size=8)


@given(st.lists(st.tuples(PIECE, PIECE.filter(lambda x: x == x.strip() != ""), PIECE), min_size=1))
def test_no_training_entity_starts_or_ends_inside_a_word(parts):
    records = marked(*(f"{before}[{mention}]{after}" for before, mention, after in parts))
    style = learn_style(records)
    for record in records:
        edges = {edge for word in style.split(record.text) for edge in word}
        assert {record.entities[0].start, record.entities[0].end} <= edges


def test_the_language_chooses_the_sentence_rules():
    (record,) = read_labelled([{"text": "Er kam am 3. Juni an. Sie bzw. Ada ging.", "label": []}])
    counts = [len(list(input_sentences([record], learn_style([], code)))) for code in ("en", "de")]
    assert counts[0] > counts[1] == 2


def test_entities_out_of_reach_are_counted(cli, write):
    data = write('{"text": "Ada\\n\\nKing left", "label": [[0, 9, "PER"]]}')
    done = cli("check", "--train", data)
    assert "raw text could not give: 1" in done.out and "1 of the 1 training" in done.err
    assert (
        "1 of the 1 training" in cli("train", "--train", data, "--encoder", TINY, "--epochs", 1).err
    )


@pytest.mark.parametrize(("text", "warns"), [("the cat sat down", False), ("он живёт здесь", True)])
def test_a_vocabulary_that_does_not_fit_is_warned_of(text, warns, caplog):
    demoner.train(train=[sentence(f"[Ada|PER] {text}")] * 10, encoder=TINY, epochs=1)
    assert ("multilingual" in caplog.text) == warns


def test_a_piece_of_a_word_reads_as_its_continuation():
    subwords = Vocabulary("bert-base-cased", one_way=True).subwords
    assert subwords.of_word("Honda") + subwords.continuing("s") == subwords.of_word("Hondas")
