"""`predict` gives every record before a bad one, and with `--skip-bad` those after it too."""

import csv
import json

import pytest

from tests.helpers import FIXTURES, json_lines

MODEL = FIXTURES / "models" / "export-v1"
GOOD = b'{"text": "Ada left."}\n'
# A header, a good record, a bad one, and the bad one's line after three good ones.
FILES = {
    "cut off": (b"", GOOD, b'{"text": "Ada le\n', 4),
    "no JSON": (b"", GOOD, b"Ada left.\n", 4),
    "no text": (b"", GOOD, b'{"text": null}\n', 4),
    "bytes in JSON": (b"", '{"text": "Zoë"}\n'.encode(), b'{"text": "a", "id": "\xff"}\n', 4),
    "bytes in text": (b"", "Zoë left.\n".encode(), b"a \xff b\n", 4),
    "further cell": (b"id,text,label\n", b"1,Ada left.,\n", b"2,Ada,left,Oslo\n", 5),
    "stray quote": (b"id,text,label\n", b"1,Ada left.,\n", b'2,"Ada" left,\n', 5),
    "columns": (b"", b"Ada B-PER\nleft O\nOslo B-LOC\n\n", b"New York B-LOC\n\n", 13),
}
NAMES = {
    "bytes in text": "data.txt",
    "further cell": "data.csv",
    "stray quote": "data.csv",
    "columns": "data.conll",
}


@pytest.mark.parametrize("name", FILES)
def test_a_bad_record_costs_no_other(cli, write, name):
    header, good, bad, line = FILES[name]
    given = write(header + good * 3 + bad + good * 2, NAMES.get(name, "data.jsonl"))
    command = ["predict", "--model", MODEL, given, "--encoding", "utf-8"]
    stopped, skipping = cli(*command), cli(*command, "--skip-bad")
    assert stopped.refused(given.name, str(line)) and len(json_lines(stopped.out)) == 3
    records = json_lines(skipping.out)
    assert skipping.code == 0 and ["error" in item for item in records] == [0, 0, 0, 1, 0, 0]
    assert records[3].keys() == {"error", "line"} and records[3]["line"] == line
    assert "bad records skipped: 1" in skipping.err


def test_lines_are_counted_through_a_long_stream(cli, write):
    command = ["predict", "--model", MODEL, write(b'{"text": ""}\n' * 6000 + b"{\n" + GOOD)]
    assert len(json_lines(cli(*command).out)) == 6000
    assert json_lines(cli(*command, "--skip-bad").out)[-2]["line"] == 6001


def test_the_other_outputs_stay_valid(cli, write, tmp_path):
    command = ["predict", "--model", MODEL, write(GOOD + b"{\n" + GOOD)]
    assert len(json.loads(cli(*command, "--to", "label-studio").out)) == 1
    assert len(json_lines(cli(*command, "--html", "page.html").out)) == 1
    assert len(json_lines(cli(*command, "--to", "doccano", "--skip-bad").out)) == 2
    assert cli(*command, "--skip-bad", "--html", "page.html").code == 0
    assert (tmp_path / "page.html").read_text().count("Ada") == 2


def test_a_folder_names_what_it_skips(cli, write, tmp_path):
    for name in ("a.txt", "B.TXT", "c.md", "d.pdf"):
        write("Ada left.", name)
    write(b"%PDF-1.4", "e.txt")
    done = cli("predict", "--model", MODEL, tmp_path, "--skip-bad")
    records = json_lines(done.out)
    assert [(item["file"], "error" in item) for item in records] == [
        ("B.TXT", False),
        ("a.txt", False),
        ("e.txt", True),
    ]
    assert "skipped 2 files: c.md, d.pdf" in done.err


def test_no_page_replaces_an_input(cli, write, tmp_path):
    page = write("Ada B-PER\n", "page.html")
    (tmp_path / "link.html").symlink_to(page)
    for command in (
        ["predict", "--model", MODEL, page],
        ["evaluate", "--model", MODEL, "--test", page],
        ["evaluate", "--test", write("Ada B-PER\n"), "--predictions", page],
    ):
        assert cli(*command, "--html", "link.html").refused("also an input")
    assert page.read_text() == "Ada B-PER\n"


@pytest.mark.parametrize("bad", ['{"id": 7, "text": 5.5, "x": [}\n', '{"text": null}\n'])
def test_a_bad_first_record_costs_no_later_one_its_id(cli, write, bad):
    given = write(bad + '{"id": "a8", "text": "Ada King left New York."}\n', "data.jsonl")

    def output(form):
        return cli("predict", "--model", MODEL, given, "--skip-bad", "--to", form).out

    rows = csv.DictReader(output("csv").splitlines())
    assert {(row["record"], row["id"]) for row in rows} == {("2", "a8")}
    assert json_lines(output("jsonl"))[1]["id"] == json_lines(output("doccano"))[0]["id"] == "a8"
    assert json.loads(output("label-studio"))[0]["data"]["id"] == "a8"


def test_a_blank_row_stays_a_record(cli, write):
    given = write("id,text\n1,It rained.\n,\n3,Ada King left New York.\n", "data.csv")
    records = json_lines(cli("predict", "--model", MODEL, given).out)
    assert [record["text"][:2] for record in records] == ["It", "", "Ad"]
    rows = csv.DictReader(cli("predict", "--model", MODEL, given, "--to", "csv").out.splitlines())
    assert ("3", "3") in {(row["record"], row["id"]) for row in rows}


def test_csv_with_no_entity_still_has_its_header(cli, write):
    done = cli(
        "predict", "--model", MODEL, write('{"id": 1, "text": ""}', "a.jsonl"), "--to", "csv"
    )
    assert done.out == "record,start,end,text,label,score,id\n"
