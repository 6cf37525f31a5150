"""Other tools' layouts are read rightly, or refused with their cause."""

import json
import re
import zipfile

import pytest

from demoner import DemonerError
from demoner.io.doc_bins import as_doc_bin
from demoner.io.labelled import read_labelled
from demoner.io.writers import as_record
from demoner.settings import ReadSettings
from demoner.text.documents import split_documents
from tests.helpers import FIXTURES, mentions

INPUTS = FIXTURES / "inputs"
EXPECTED = json.loads((INPUTS / "layouts" / "expected.json").read_text("utf-8"))
REFUSED = {
    "bioc.xml": "this is XML",
    "inception.xmi": "this is XML",
    "unknown_markup.dat": "this is XML",
    "inline_xml.txt": "marked up in XML",
    "brackets_conll2012.conll": "CoNLL-2012's brackets",
    "ls_hypertext.json": "'hypertextlabels'",
    "roles_in_span_labels.json": "looks like tags",
    "by_annotator_tab.json": "no known shape",
    "offset_and_length_azure.json": "no known shape",
    "document_word_offsets_dygie.jsonl": "found no text or list of words",
    "entities_as_tokens_ubiai.json": "nearest is 'tokens'",
}
NESTED = INPUTS / "labels" / "nested_gold.jsonl"
BOTH_LAYERS = [
    [("University of Veldham", "ORG"), ("Veldham", "LOC")],
    [("Bank of Torland", "ORG"), ("Torland", "LOC")],
]


def read(source, **settings):
    return mentions(read_labelled(source, ReadSettings(**settings)))


def all_mentions(sentences):
    return [[(entity.text, entity.label) for entity in item.all_entities] for item in sentences]


@pytest.mark.parametrize("name", sorted(EXPECTED))
def test_every_layout(name):
    path, expected = INPUTS / "layouts" / name, EXPECTED[name]
    if name in REFUSED:
        assert expected.get("may_refuse") or "error" in expected
        with pytest.raises(DemonerError, match=f"{name}.*{re.escape(REFUSED[name])}"):
            read(path)
    else:
        assert read(path) == [[tuple(pair) for pair in row] for row in expected["entities"]]


@pytest.mark.parametrize(
    "content",
    [
        "Ada B:PER\nKing I:PER\nleft O\n",
        "Ada PER.B\nKing PER.I\nleft O\n",
        "Wort\tKlasse\nAda\tPER\nKing\tPER\nleft\tO\n",
        "Sana;Luokka\nAda;B-PER\nKing;I-PER\nleft;O\n",
        "[PER : Ada King] left\n",
        "id;answer_annotation;notes\n1;[PER : Ada King] left;\n",
        '{"text": "[PER : Ada King] left"}',
        '{"sentence": "Ada King left", "sentence_annotation": "[PER : Ada King] left", '
        '"entities": [{"span": [0, 1], "type": "PER"}]}',
        "nlu:\n- synonym: x\n  examples: |\n    - y\n- intent: a\n  examples: |\n"
        '    - [Ada King]{"entity": "PER", "value": "ada"} left\n',
        "nlu:\n- intent: a\n  examples:\n  - text: |\n      [Ada King](PER:ada) left\n",
        "text,mention,type\nAda King left,Ada King,PER\n",
    ],
)
def test_other_spellings(write, content):
    (found,) = read_labelled(write(content))
    assert (found.text, mentions([found])) == ("Ada King left", [[("Ada King", "PER")]])


def test_brackets_in_a_text_with_other_gold_are_text():
    (found,) = read_labelled([{"text": "Ada [note : 3]", "label": [[0, 3, "PER"]]}])
    assert (found.text, mentions([found])) == ("Ada [note : 3]", [[("Ada", "PER")]])


def test_a_first_row_that_may_be_a_header_is_settled_by_columns(write):
    path = write("Sana;Luokka\nAda;PER\nleft;O\nus;O\n")
    with pytest.raises(DemonerError, match="line 1.*--columns 1,2.*--columns 'Sana,Luokka'"):
        read(path)
    assert read(path, columns="Sana,Luokka") == [[("Ada", "PER")]]
    assert read(path, columns="1,2") == [[("Sana", "Luokka"), ("Ada", "PER")]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,label\nAda left Oslo.,good\nIt rained all day.,bad\n", "line 2.*whole texts"),
        ("text,name,label\nMay left in May.,May,PER\n", "line 2.*holds it 2 times"),
        ("The\tO\tO\nNorvale\tB-ORG\tB-LOC\nBank\tI-ORG\tO\nMira\tB-PER\tO\n", "--columns 1,2"),
        ("The\tO\tO\nNorvale\tB-LOC\tB-ORG\nBank\tO\tI-ORG\nMira\tO\tB-PER\n", "--columns 1,3"),
        ("nlu:\n- intent: a\n  examples: |\n    - x\n    - [Ada]{oops}\n", "line 5.*not an entity"),
        ("", "the file is empty"),
    ],
)
def test_refusals_name_their_cause(write, content, message):
    with pytest.raises(DemonerError, match=message):
        read(write(content))


def test_a_hidden_sheet_is_not_read(tmp_path):
    def sheet(word):
        cells = "".join(f'<c t="inlineStr"><is><t>{x}</t></is></c>' for x in (word, "B-PER"))
        return f"<worksheet><sheetData><row>{cells}</row></sheetData></worksheet>"

    schema = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    links = "".join(
        f'<Relationship Id="r{n}" Type="{schema}/worksheet" Target="worksheets/sheet{n}.xml"/>'
        for n in (1, 2)
    )
    with zipfile.ZipFile(tmp_path / "book.xlsx", "w") as book:
        book.writestr(
            "_rels/.rels",
            f'<Relationships><Relationship Id="r" Type="{schema}/officeDocument" '
            'Target="xl/workbook.xml"/></Relationships>',
        )
        book.writestr(
            "xl/workbook.xml",
            f'<workbook xmlns:r="{schema}"><sheets>'
            '<sheet name="old" sheetId="1" state="hidden" r:id="r1"/>'
            '<sheet name="new" sheetId="2" r:id="r2"/></sheets></workbook>',
        )
        book.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        book.writestr("xl/worksheets/sheet1.xml", sheet("Hidden"))
        book.writestr("xl/worksheets/sheet2.xml", sheet("Shown"))
    assert read(tmp_path / "book.xlsx") == [[("Shown", "PER")]]


def test_spacys_unannotated_tokens_and_span_groups_are_not_read_as_outside(write, caplog):
    from spacy.tokens import Doc, DocBin, Span
    from spacy.vocab import Vocab

    def saved(*docs):
        return write(DocBin(docs=docs).to_bytes(), "data.spacy")

    whole, partial, grouped = (Doc(Vocab(), words=["Ada", "met", "Bo"]) for _ in range(3))
    whole.ents = [Span(whole, 0, 1, "PER"), Span(whole, 2, 3, "PER")]
    partial.set_ents([Span(partial, 0, 1, "PER")], default="missing")
    grouped.spans["names"] = [Span(grouped, 2, 3, "PER")]
    assert read(saved(whole, partial)) == [[("Ada", "PER"), ("Bo", "PER")]]
    assert "nobody annotated left out: 1 (record 2)" in caplog.text
    assert read(saved(grouped)) == [[("Bo", "PER")]]
    with pytest.raises(DemonerError, match="nobody annotated"):
        read(saved(partial))


def test_nested_entities_survive_reading_splitting_and_converting(write):
    records = read_labelled(NESTED)
    assert all_mentions(records) == BOTH_LAYERS
    assert mentions(records) == [layers[:1] for layers in BOTH_LAYERS]
    assert all_mentions(read_labelled([as_record(item) for item in records])) == BOTH_LAYERS
    assert all_mentions(read_labelled(write(as_doc_bin(records), "data.spacy"))) == BOTH_LAYERS

    text = "It rained. He left the Bank of Torland."
    document = read_labelled([{"text": text, "label": [[23, 38, "ORG"], [31, 38, "LOC"]]}])
    _, second = split_documents(document)
    assert all_mentions([second]) == BOTH_LAYERS[1:]
    assert all(second.text[e.start : e.end] == e.text for e in second.all_entities)


def test_the_label_map_applies_before_flattening():
    for flat in (False, True):
        assert read(NESTED, label_map="ORG=O", flat=flat) == [row[1:] for row in BOTH_LAYERS]


def test_overlapping_entities_do_not_depend_on_their_order():
    spans = [[0, 3, "PER"], [0, 3, "ORG"], [0, 3, "PER"]]
    for order in (spans, spans[1:]):
        data = [{"text": "Ada", "label": order}]
        assert all_mentions(read_labelled(data)) == [[("Ada", "ORG"), ("Ada", "PER")]]
        assert all_mentions(read_labelled(data, ReadSettings(flat=True))) == [[("Ada", "ORG")]]


def test_germevals_second_layer_is_kept(write):
    path = write("1\tBank\tB-ORG\tO\n2\tof\tI-ORG\tO\n3\tTorland\tI-ORG\tB-LOC\n4\tgrew\tO\tO\n")
    assert all_mentions(read_labelled(path)) == BOTH_LAYERS[1:]


def test_only_data_that_loses_its_inner_entities_says_so(caplog):
    read_labelled(NESTED, role="test")
    assert not caplog.text
    read_labelled(NESTED, role="train")
    assert "nested or overlapping entities" in caplog.text


def test_a_second_file_with_known_types_holds_entities(caplog):
    read_labelled([INPUTS / "labels" / "old.jsonl", INPUTS / "labels" / "new.jsonl"], role="train")
    assert "no entity" not in caplog.text
    read_labelled([{"text": "It rained.", "entities": []}], role="train", known_labels=["ORG"])
    assert "no entity" in caplog.text


def test_a_record_whose_labelling_failed_is_not_one_without_entities():
    data = [{"text": "Ada", "label": [[0, 3, "PER"]]}, {"text": "Bo", "entities": [], "error": "x"}]
    assert len(read_labelled(data)) == 1
    assert len(read_labelled(data, role="predictions")) == 2
