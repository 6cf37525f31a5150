"""The table of formats of labelled data."""

from collections.abc import Iterable

from demoner.io.format_choice import Format
from demoner.io.labelled.formats import (
    brat,
    columns,
    csv_files,
    inline,
    pubtator,
    rasa,
    record_files,
    slot_lines,
    spacy_docs,
    webanno,
    word_files,
)
from demoner.io.parsing.data_sets import PARQUET_MAGIC, refuse_file
from demoner.io.parsing.sheets import SHEET_MAGIC
from demoner.text.sentence import Sentence

# Where several could claim a file, the first does. What none claims is CoNLL columns.
LABELLED_FORMATS: dict[str, Format[Iterable[Sentence]]] = {
    "brat": Format("brat", brat.read, suffixes=(".ann",), recognises=brat.recognises),
    "words": Format(
        "a .words file with a .ner file of tags",
        word_files.read,
        suffixes=(".words",),
        recognises=word_files.recognises,
    ),
    "jsonl": Format(
        "JSON Lines",
        record_files.read_json,
        suffixes=(".jsonl", ".ndjson"),
        recognises=record_files.is_json_lines,
    ),
    "json": Format(
        "JSON", record_files.read_json, suffixes=(".json",), recognises=record_files.is_json
    ),
    "pubtator": Format("PubTator", pubtator.read, recognises=pubtator.recognises),
    "webanno": Format("WebAnno TSV", webanno.read, recognises=webanno.recognises),
    "rasa": Format("Rasa's YAML", rasa.read, suffixes=rasa.SUFFIXES, recognises=rasa.recognises),
    "inline": Format("a tagged sentence a line", inline.read, recognises=inline.recognises),
    "csv": Format("CSV", csv_files.read, magic=SHEET_MAGIC, recognises=csv_files.recognises),
    "markup": Format(
        "a sentence a line with [type : mention] markup",
        slot_lines.read,
        recognises=slot_lines.recognises,
    ),
    "conll": Format("CoNLL columns", columns.read),
    "text": Format("plain text", slot_lines.read_unmarked),
    "parquet": Format("Parquet", record_files.read_parquet, magic=(PARQUET_MAGIC,)),
    "spacy": Format("a spaCy DocBin, named .spacy", spacy_docs.read, suffixes=(".spacy",)),
    "dataset": Format("a Hugging Face data set", refuse_file),
}
