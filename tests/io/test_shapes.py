"""Files that could half fit another shape are read rightly, or refused with advice that works."""

import gzip
import json
import re
import shlex

import pandas
import pytest

from demoner import DemonerError
from demoner.io.labelled import read_labelled
from demoner.io.texts import read_inputs
from demoner.settings import ReadSettings
from demoner.text.documents import split_documents
from tests.helpers import EXAMPLE, FIXTURES, json_lines, mentions

INPUTS = FIXTURES / "inputs"
MODEL = FIXTURES / "models" / "export-v1"
TEXT = "Ada King left Oslo for Rome"
FOUND = [("Ada King", "PER"), ("Oslo", "LOC"), ("Rome", "LOC")]


def record(*edges, text=TEXT, field="entities"):
    spans = [
        {"start": a, "end": b, "label": x} for (a, b), (_, x) in zip(edges, FOUND, strict=True)
    ]
    return json.dumps({"text": text, field: spans})


def converted(cli, *arguments):
    done = cli("convert", *arguments)
    assert done.code == 0, done.err
    return [(e["text"], e["label"]) for item in json_lines(done.out) for e in item["entities"]]


def texts(source, **settings):
    return [item.text for batch in read_inputs(source, ReadSettings(**settings)) for item in batch]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (record((0, 7), (14, 17), (23, 26)), FOUND),
        (record((0, 2), (3, 4), (5, 6)), FOUND),
        (record((0, 1), (3, 3), (5, 5)), FOUND),
        (record((0, 2), (14, 16), (23, 25)), [("Ad", "PER"), ("Os", "LOC"), ("Ro", "LOC")]),
        ("Ada B-PER B-ORG\nleft O O\n", [("Ada", "PER")]),
        ("Ada PER\nleft None\nus O\n", [("Ada", "PER")]),
        ("Ada PER\nleft B-LOC\nBo PER\nKay PER\nus O\n", None),
    ],
)
def test_the_flag_that_a_refusal_names_works(cli, write, content, expected):
    refusal = cli("convert", write(content))
    assert refusal.refused("data.txt")
    advice = shlex.split(re.findall("--[a-z].*", refusal.err)[-1])
    found = converted(cli, write(content), *advice)
    assert found == expected if expected else ("left", "NAME") in found


def test_numbered_types_and_unknown_fields_are_named_as_advised(cli, write):
    numbered = INPUTS / "more" / "doccano_label_ids.jsonl"
    assert cli("convert", numbered).refused("--label-map 4=PER,7=ORG")
    assert converted(cli, numbered, "--label-map", "4=PER,7=ORG,13=LOC")[1] == (
        "Corbel Works",
        "ORG",
    )
    guessed = write(record((0, 8), (14, 18), (23, 27), field="suggestions"))
    assert cli("convert", guessed).refused("nearest is 'suggestions'", "--columns TEXT,GOLD")
    assert converted(cli, guessed, "--columns", "text,suggestions") == FOUND


@pytest.mark.parametrize(
    "content",
    [
        '{"text": "Ada", "marks": [{"from": 0, "to": 3, "kind": "PER"}]}',
        '{"text": "Ada", "entities": [{"offset": 0, "length": 3, "category": "PER"}]}',
        '{"text": "Ada", "ner_spans": {"PER": [[0, 3]]}}',
    ],
)
def test_an_unknown_shape_is_never_a_sentence_without_entities(cli, write, content):
    assert cli("convert", write(content)).refused("line 1", "nearest")


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("header_and_colon_comments.tsv", ["--columns", "1,2"]),
        ("header_and_colon_comments.tsv", ["--columns", "TOKEN,NE-COARSE-LIT"]),
        ("webanno_tsv.tsv", ["--columns", "3,5"]),
    ],
)
def test_naming_the_columns_changes_nothing_where_they_were_found(cli, name, flags):
    assert converted(cli, INPUTS / "more" / name, *flags) == converted(cli, INPUTS / "more" / name)


def test_convert_and_check_say_what_they_read(cli):
    path = INPUTS / "more" / "word_offsets_spert.json"
    for command in (["convert", path], ["check", "--train", path]):
        assert "read as JSON, SpERT" in cli(*command).err


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Nuñez met José in Málaga for crème", "cp1252"),
        ("Иван живёт в Москве и работает в большом городе", "cp1251"),
        ("Jiří Dvořák žije v Českých Budějovicích už několik let", "cp1250"),
        ("林雨舟 在 北京 工作 我们 今天 没有 时间 去 看 他", "gb18030"),
    ],
)
def test_other_encodings(write, text, encoding):
    english = (EXAMPLE / "train.conll").read_text() if encoding == "cp1252" else ""
    content = english + "\n" + "".join(f"{word}\tB-X\n" for word in text.split())
    assert read_labelled(write(content.encode(encoding)))[-1].words == tuple(text.split())


def test_a_gzip_file_that_is_cut_short_is_named(write):
    content = gzip.compress((EXAMPLE / "train.conll").read_bytes())
    with pytest.raises(DemonerError, match="data.gz: compressed file ended"):
        read_labelled(write(content[:-50], "data.gz"))


def test_texts_to_tag_are_never_taken_for_another_shape(cli, write):
    folder = INPUTS / "to_tag"
    for name in ("first_line_ends_in_O.txt", "names.txt"):
        assert texts(folder / name) == (folder / name).read_text().splitlines()
    assert texts(write("Mira has blood type O")) == ["Mira has blood type O"]
    assert texts(folder / "one_column.csv")[:2] == ["Mira, of Vextra, left.", 'Tomas said "hi".']
    assert texts(folder / "short_row.csv")[1] == "Tomas left Norvale."
    assert cli("predict", "--model", MODEL, folder / "unusual_column.csv").refused("--columns")
    for path in (folder / "unusual_column.csv", write((folder / "unusual_column.csv").read_text())):
        assert texts(path, columns="review") == ["Mira, of Vextra, left.", "Tomas left Norvale."]


def test_a_line_break_inside_a_name_ends_no_sentence():
    records = next(read_inputs(INPUTS / "to_tag" / "hard_wrapped.jsonl"))
    assert len(split_documents(records)) == 2
    assert len(split_documents(next(read_inputs(["Marie Curie\nRoald Amundsen"])))) == 2


def test_a_data_frame_is_a_list_of_records(tagger):
    frame = pandas.DataFrame([{"tokens": ["Ada", "left"], "ner_tags": ["B-PER", "O"], "id": 1}])
    assert mentions(read_labelled(frame)) == [[("Ada", "PER")]]
    text = "Marie Curie left Warsaw."
    assert tagger.predict(pandas.DataFrame({"id": [1], "text": [text]})) == tagger.predict([text])


def test_doccano_output_counts_utf16_and_csv_output_keeps_ids(cli, write):
    command = ["predict", "--model", MODEL, write('{"id": "=7", "text": "😀 Ada King left"}')]
    written = cli(*command, "--to", "doccano").out
    assert [3, 11, "PER"] in json.loads(written)["label"]
    header, *rows = cli(*command, "--to", "csv").out.splitlines()
    assert header.endswith(",score,id") and rows and all(row.endswith(",'=7") for row in rows)


@pytest.mark.parametrize(
    "content",
    [
        "tag,word,note\nB-PER,Ada,\n,left,x\n",
        "Ada\tB-PER\nleft\t\n",
        "Ada,B-PER\nleft,\n",
        "```csv\nword,tag\nAda,B-PER\nleft,\n```\n",
        '"Ada"\t"PER-B"\n"left"\t"O"\n',
        "Ada/B-PER left/O\n",
        "#FORMAT=WebAnno TSV 3.3\r#T_SP=custom.Name|kind\r1-1\t0-3\tAda\tPER\r1-2\t4-8\tleft\t_\r",
    ],
)
def test_other_spellings(write, content):
    (found,) = read_labelled(write(content))
    assert (found.words, mentions([found])) == (("Ada", "left"), [[("Ada", "PER")]])
