import shutil
import subprocess
import sys

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from demoner import Tagger
from demoner.io.labelled import read_labelled
from tests.helpers import EXAMPLE, FIXTURES

MODEL = FIXTURES / "models" / "export-v1"
TEXTS = ["😀 Ada King left New York.", "", "In Oslo Kay slept"]


def pipeline(model=MODEL, **config):
    nlp = spacy.blank("en")
    nlp.add_pipe("demoner", config={"model": str(model), **config})
    return nlp


def found(docs):
    return [[(e.start_char, e.end_char, e.label_, e._.score) for e in doc.ents] for doc in docs]


def test_a_pipeline_tags_as_the_tagger_does_after_saving_and_on_two_processes(tmp_path):
    expected = [
        [(e.start, e.end, e.label, pytest.approx(e.score, abs=1e-5)) for e in row]
        for row in Tagger.from_pretrained(MODEL).predict(TEXTS)
    ]
    nlp = pipeline(shutil.copytree(MODEL, tmp_path / "model"))
    assert found(map(nlp, TEXTS)) == found(nlp.pipe(TEXTS)) == expected and any(expected)
    nlp.to_disk(tmp_path / "pipeline")
    shutil.rmtree(tmp_path / "model")
    loaded = spacy.load(tmp_path / "pipeline")
    assert found(loaded.pipe(TEXTS * 2, n_process=2, batch_size=2)) == expected * 2


def test_an_entity_widens_to_whole_tokens_and_earlier_ones_stay():
    nlp = pipeline()
    doc = Doc(
        nlp.vocab, ["Ada", "King left", "New", "York", "."], ents=["B-X", "O", "O", "O", "B-X"]
    )
    labelled = [(span.text, span.label_) for span in nlp(doc).ents]
    assert labelled == [("Ada King left", "PER"), ("New York", "LOC"), (".", "X")]


@pytest.mark.parametrize("source", [EXAMPLE / "dev.conll", FIXTURES / "inputs" / "brat_crlf.ann"])
def test_a_doc_bin_is_written_and_read_back(source, tmp_path):
    command = [sys.executable, "-m", "demoner", "convert", source, "--to", "spacy"]
    (path := tmp_path / "data.spacy").write_bytes(subprocess.check_output(command))
    docs, records = (
        list(DocBin().from_disk(path).get_docs(spacy.blank("xx").vocab)),
        read_labelled(source),
    )
    assert [doc.text for doc in docs] == [record.text for record in records]
    assert [(r.words, r.entities) for r in read_labelled(path)] == [
        (r.words, r.entities) for r in records
    ]


def test_another_file_named_spacy_is_refused(cli, write):
    assert cli("convert", write("Ada B-PER", "data.spacy")).refused("data.spacy", "not a spaCy")
