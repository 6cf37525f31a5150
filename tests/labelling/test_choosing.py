import io
import sys

from demoner import Entity
from demoner.labelling.choosing import first_batch, next_batch
from demoner.tagging.prediction import Prediction
from tests.helpers import EXAMPLE, json_lines, sentence

NAMED = [
    "Ada King left New York early .",
    "Later on Bo sold Acme to Kay .",
    "We saw Oslo and Rome from Nice .",
]
TABLE = [f"Leeds beat Hull {number} - 0 today ." for number in range(9)]
RAW = "\n".join([*NAMED, *TABLE, NAMED[0].upper(), "Yes .", "It rained on and on there ."]) + "\n"


def texts(done):
    assert done.code == 0, done.err
    return [record["text"] for record in json_lines(done.out)]


def test_raw_text_gives_varied_sentences_with_names_from_any_source(cli, write, monkeypatch):
    chosen = texts(cli("sample", write(RAW), "--sentences", 4))
    assert set(NAMED) < set(chosen) and len(set(chosen) & set(TABLE)) == 1
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(RAW.encode())))
    table = write("text\n" + RAW, "raw.csv")
    for source in ("-", table):
        assert texts(cli("sample", source, "--sentences", 4)) == chosen
    assert cli("sample", table, "--sentences", 15).refused("14 different sentences")
    assert cli("sample", write("Ada B-PER\nleft\nin O\nOslo B-LOC\n"), "--sentences", 1).refused(
        "line 2"
    )


def test_excluded_sentences_are_never_offered_again(cli, write, model):
    raw, done = write(RAW), write(NAMED[0].lower() + "\n", "done.txt")
    labelled = write(cli("predict", "--model", model, "--text", NAMED[1]).out, "done.jsonl")
    exclude = ["--exclude", done, "--exclude", labelled, "--exclude", write("", "empty.jsonl")]
    for command in (
        ["sample", raw, "--sentences", 12],
        ["sample", raw, "--sentences", 12, "--model", model],
        ["predict", raw, "--least-confident", 99, "--model", model],
    ):
        chosen = texts(cli(*command, *exclude))
        assert len(set(chosen)) == len(chosen) == 12 and not set(NAMED[:2]) & set(chosen)
    assert cli("predict", raw, "--model", model, *exclude).refused("--least-confident")
    assert (
        "entities" in json_lines(cli("sample", EXAMPLE / "train.conll", "--sentences", 12).out)[0]
    )


def test_doubt_a_rare_type_and_a_new_mention_come_first():
    pool = [sentence(f"{a} {b} {c}") for a, b, c in zip("abcd", "efgh", "ijkl", strict=True)]
    known = [sentence("[x|PER] [y|PER] [z|PER] [w|ORG]")]
    found = [("new", "PER", 0.99), ("x", "ORG", 0.5), ("other", "PER", 0.5), ("rare", "ORG", 0.5)]
    predictions = [Prediction([Entity(0, 1, *one)], 0.9) for one in found]
    assert next_batch(pool, predictions, 4, known) == [3, 2, 0, 1]
    assert first_batch([], 3) == next_batch([], [], 3) == []
