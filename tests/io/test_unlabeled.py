"""Raw text to learn from: read as prose, each sentence once, and none that is scored."""

import random
import tracemalloc

import pytest

from demoner import DemonerError
from demoner.io.labelled import read_labelled
from demoner.io.unlabeled import new_sentences, read_unlabeled
from demoner.settings import ReadSettings
from demoner.text.words import WordStyle
from tests.helpers import EXAMPLE, FIXTURES, sentence


def texts(source, **settings):
    return [item.text for item in read_unlabeled(source, ReadSettings(**settings))]


def kept(raw, scored):
    found = new_sentences(read_unlabeled(raw, ReadSettings()), WordStyle(), scored, "unlabeled")
    return [item.text for item in found]


@pytest.mark.parametrize("name", ["letter.txt", "ends_like_tags.txt", "ends_in_number.txt"])
@pytest.mark.parametrize("flags", [{}, {"format": "conll", "columns": "1,2"}, {"format": "jsonl"}])
def test_prose_stays_prose_whatever_the_labelled_files_are(name, flags):
    path = FIXTURES / "inputs" / "to_tag" / name
    assert texts(path, **flags) == path.read_text().splitlines()


def test_the_format_holds_for_raw_text_that_fits_it(write):
    table = write("id,text\n1,Ada left.\n2,Bo came.\n")
    assert texts(table, format="csv") == ["Ada left.", "Bo came."]
    assert texts(write("Ada B-PER\nleft O\n"), format="text") == ["Ada B-PER", "left O"]


def test_a_list_holds_either_files_or_texts(write):
    files = [str(write("One.\n", "my a.txt")), write("Two.\n", "b.txt")]
    assert texts(files) == texts(["One.", "Two."]) == ["One.", "Two."]
    with pytest.raises(DemonerError, match="absent.txt: no such file"):
        texts([*files, "absent.txt"])


def test_a_long_file_is_sampled_throughout(write, monkeypatch, caplog):
    monkeypatch.setattr("demoner.io.unlabeled._MOST", 50)
    path = write("".join(f"This is line number {line}\n" for line in range(1000)))
    lines = [int(text.split()[-1]) for text in texts(path)]
    assert len(set(lines)) == 50 and 350 < sum(lines) / 50 < 650
    assert "50 of its 1,000 sentences" in caplog.text


def test_duplicates_take_no_place_in_the_sample(write, monkeypatch):
    monkeypatch.setattr("demoner.io.unlabeled._MOST", 50)
    lines = ["Click here"] * 1000 + [f"This is line number {line}" for line in range(49)]
    assert len(set(texts(write("\n".join(lines))))) == 50


def test_documents_are_not_kept_in_memory(write, monkeypatch):
    monkeypatch.setattr("demoner.io.unlabeled._MOST", 20)
    monkeypatch.setattr("demoner.io.files.CHUNK_BYTES", 4096)

    def peak(documents):
        lines = (
            "".join(f"Ada met board {document} in Oslo on day {day}. " for day in range(50))
            for document in range(documents)
        )
        path = write("\n".join(lines))
        tracemalloc.start()
        try:
            assert len(texts(path)) == 20
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)
    assert peak(40) - peak(4) < 600_000  # Whole documents would take over 1.5 MB more.


@pytest.mark.parametrize("seed", range(5))
def test_no_scored_sentence_survives_however_the_raw_text_is_cut(seed):
    scored = [sentence(" ".join(item.words[:-1])) for item in read_labelled(EXAMPLE / "test.conll")]
    generator = random.Random(seed)
    generator.shuffle(scored)
    # Without their full stops, several of them make one raw sentence.
    lines = [" ".join(item.text for item in scored[at : at + 3]) for at in range(0, len(scored), 3)]
    other = "Nobody here has anything to do with the test."
    assert kept([*lines, other], scored) == [other]


def test_the_pieces_of_a_scored_sentence_are_left_out():
    scored = [
        sentence("The ministry of fisheries said that the harbour of [Norvale|LOC] would close ."),
        sentence("He left . She stayed ."),
    ]
    wrapped = [
        "It was late and the ministry of fisheries said that",
        "the harbour of Norvale would close, and it did.",
        "fisheries said that the harbour",
        "Later on he left.",
    ]
    assert kept([*wrapped, "The harbour is new."], scored) == ["The harbour is new."]


def test_a_very_short_scored_sentence_removes_only_its_own_copy():
    scored = [sentence(text) for text in (".", "1", "1 2", "[Oslo|LOC]", "We won .")]
    raw = ["Ada left Oslo.", "It was 1 2 3.", "We won the cup.", "We wonder."]
    assert kept([*raw, "oslo", "In the end we won."], scored) == raw
