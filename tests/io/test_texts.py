"""Text to tag loses no word and no row."""

import io
import random

import pytest

from demoner import DemonerError
from demoner.io.labelled import NoLabelsError, read_labelled
from demoner.io.texts import BadRecord, read_inputs
from demoner.settings import ReadSettings
from tests.helpers import EXAMPLE, FIXTURES

TO_TAG = FIXTURES / "inputs" / "to_tag"
PROSE = sorted(TO_TAG.glob("*.txt"))


def records(source, skip_bad=False, **settings):
    batches = read_inputs(source, ReadSettings(**settings), skip_bad=skip_bad)
    return [record for batch in batches for record in batch]


def texts(source, **settings):
    return [record.text for record in records(source, **settings)]


@pytest.mark.parametrize("path", PROSE, ids=lambda path: path.name)
def test_prose_is_a_record_a_line_in_a_file_and_on_standard_input(path, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(path.open("rb", 0))))
    assert texts(path) == texts("-") == path.read_text().splitlines()


@pytest.mark.parametrize("path", PROSE, ids=lambda path: path.name)
def test_prose_is_not_labelled_data(path):
    with pytest.raises(NoLabelsError):
        read_labelled(path)


def test_lines_that_look_like_other_formats_stay_prose(write):
    lines = [
        *("Text, however, is cheap", "Hello, John", "id,text", "Jackie O", "Blood type\tO ok"),
        *("She drove a U-Haul", "Ada paid in 1996", "# A title", "I/O", "[1] A note", ""),
        *('["Sic"], he wrote', "{x} is a set", "See [note : 3] too", "Mira; of Vextra; left"),
    ]
    generator = random.Random(0)
    for _ in range(200):
        chosen = generator.sample(lines, generator.randint(1, 4))
        assert texts(write("\n".join(chosen) + "\n")) == chosen


def test_a_text_file_is_columns_only_if_all_of_it_is(write, monkeypatch):
    monkeypatch.setattr("demoner.io.files.CHUNK_BYTES", 512)
    columns = (EXAMPLE / "test.conll").read_text()
    assert texts(write(columns)) == [item.text for item in read_labelled(EXAMPLE / "test.conll")]
    mixed = columns + "And then some prose.\n"
    assert texts(write(mixed)) == mixed.splitlines()


def test_prose_is_given_before_the_rest_has_arrived(monkeypatch):
    class Pipe:
        def __init__(self):
            self.buffer = self
            self.lines = [b"Mira has blood type O\n", b"Tomas left for Paris today.\n", b"More\n"]

        def read1(self, size):
            return self.lines.pop(0)

    monkeypatch.setattr("sys.stdin", pipe := Pipe())
    assert next(read_inputs("-"))[0].text == "Mira has blood type O"
    assert pipe.lines


def test_every_row_of_a_table_is_a_record(write):
    rows = records(TO_TAG / "blank_row.csv")
    assert [(row.text, row.extra["id"]) for row in rows] == [
        ("Ada left.", "1"),
        ("", ""),
        ("Bo left.", "3"),
    ]
    assert texts(write("text\nAda\n\ntext\nBo\n\n", "a.csv")) == ["Ada", "", "text", "Bo"]
    assert texts(write("Ada left.\n\nData\nBo\n", "a.csv")) == ["Ada left.", "", "Data", "Bo"]
    assert texts(write("1,Ada left.\n2,Bo left.\n", "a.csv"), columns="2") == [
        "Ada left.",
        "Bo left.",
    ]
    assert texts(write("id\ttext\n1\tAda left.\n\t\n3\tBo\n", "a.tsv")) == ["Ada left.", "", "Bo"]


def test_a_record_after_a_bad_one_keeps_its_id(write):
    bad, good = records(TO_TAG / "bad_first.jsonl", skip_bad=True)
    assert isinstance(bad, BadRecord) and good.extra == {"id": "a8"}
    (bad,) = records(write('{"id": 7, "text": 5.5}'), skip_bad=True)
    assert isinstance(bad, BadRecord) and bad.extra["id"] == 7


@pytest.mark.parametrize("end", ["", "\n"])
@pytest.mark.parametrize("read", [records, read_labelled])
def test_a_line_of_ten_million_characters_is_refused(write, read, end):
    with pytest.raises(DemonerError, match="line 2.*10,000,000 characters"):
        read(write("short\n" + "word " * 2_000_000 + end))
