import pytest
from hypothesis import given
from hypothesis import strategies as st

from demoner import Sentence
from demoner.io.labelled import read_labelled
from demoner.text.documents import as_input, sentences_of, split_documents, training_sentences
from demoner.text.words import WordStyle
from tests.helpers import mentions, sentence

TEXT = "Acme's U.S. anti-TNF drug didn't cost $1,500."


def split(text, style):
    return " ".join(text[start:end] for start, end in style.split(text))


@pytest.mark.parametrize(
    ("training", "words"),
    [
        ("Kay 's well-known U.K. firm", "Acme 's U.S. anti-TNF drug did n't cost $ 1,500 ."),
        ("Kay 's well - known firm", "Acme 's U.S. anti - TNF drug did n't cost $ 1,500 ."),
        ("Kay's well-known firm", "Acme's U.S. anti-TNF drug didn't cost $ 1,500 ."),
        (
            "Kay ' s well - known U . K . firm paid 2 , 000",
            "Acme ' s U . S . anti - TNF drug didn ' t cost $ 1 , 500 .",
        ),
    ],
)
def test_words_are_split_as_in_training(training, words):
    assert split(TEXT, WordStyle.learn([sentence(training)])) == words


def test_chinese_is_split_by_character():
    assert split("青岚3D科技。", WordStyle()) == "青 岚 3D 科 技 。"
    assert split("青岚3D科技。", WordStyle.learn([sentence("林 知 遥")])) == "青 岚 3 D 科 技 。"


def test_chinese_words_are_joined_without_spaces():
    assert sentence("青 岚 3 D 于 1990 年 成 立 New York").text == "青岚3D于1990年成立New York"
    assert sentence("We met in 北 京 today").text == "We met in 北京 today"


def test_accents_and_emoji_stay_whole():
    assert (
        split("Rene\u0301👩\u200d🔬left.Then", WordStyle()) == "Rene\u0301 👩\u200d🔬 left . Then"
    )


@given(
    st.text(
        st.sampled_from("aZ9 .,'-#\r\n林\u0301\u200d\x1c😀") | st.characters(exclude_categories=())
    ),
    st.sampled_from(
        [WordStyle(), WordStyle("-", "", "apart", False, True), WordStyle(by_character=True)]
    ),
)
def test_sentences_and_words_hold_every_visible_character_once(text, style):
    found = ""
    for shift, part in sentences_of(as_input(Sentence(text, (), raw=True), style)):
        assert text[shift : shift + len(part.text)] == part.text
        assert all(word and word == word.strip() for word in part.words)
        found += "".join(part.words)
    assert "".join(found.split()) == "".join(text.split())


def test_a_document_is_split_without_cutting_an_entity():
    text = "Title\r\n\r\nShe saw Mamma Mia! Here We Go Again twice. Dr. Kay\nleft. 好。再见。"
    start = text.index("Mamma")
    record = {"text": text, "label": [[start, text.index(" twice"), "FILM"]]}
    sentences = split_documents(read_labelled([record]))
    assert [item.text for item in sentences] == [
        "Title",
        "She saw Mamma Mia! Here We Go Again twice.",
        "Dr. Kay\nleft.",
        "好。",
        "再见。",
    ]
    assert mentions(sentences)[1] == [("Mamma Mia! Here We Go Again", "FILM")]


def test_a_long_document_is_split_alike_across_the_splitters_chunks():
    (record,) = read_labelled([{"text": "Dr. Kay left at noon. " * 500, "label": []}])
    assert [item.text for item in split_documents([record])] == ["Dr. Kay left at noon."] * 500


def test_an_endless_training_sentence_is_divided_between_entities():
    parts = training_sentences([sentence("a [b c d|X] " * 300)])
    assert len(parts) > 1
    assert sum(mentions(parts), []) == [("b c d", "X")] * 300


def test_gold_boundaries_do_not_leak_into_the_input():
    (record,) = read_labelled([{"text": "Acmeville", "label": [[0, 4, "ORG"]]}])
    assert record.words == ("Acme", "ville")
    assert as_input(record, WordStyle()).words == ("Acmeville",)
