"""The table of formats of text to tag."""

from functools import partial

from demoner.io.format_choice import Format
from demoner.io.labelled.formats import pubtator, rasa, webanno, word_files
from demoner.io.parsing.data_sets import PARQUET_MAGIC, refuse_file
from demoner.io.parsing.sheets import SHEET_MAGIC
from demoner.io.texts import columns, corpora, csv_files, prose, record_files
from demoner.io.texts.records import Batches

# Where several could claim a file, the first does. What none claims is plain text. A format that
# mistakes prose for its own loses words, so each `recognises` here must leave no doubt.
TEXT_FORMATS: dict[str, Format[Batches]] = {
    "jsonl": Format("JSON Lines", record_files.read_json, suffixes=(".jsonl", ".ndjson")),
    "json": Format(
        "JSON", record_files.read_json, suffixes=(".json",), recognises=record_files.is_json
    ),
    "brat": Format("brat", corpora.read_brat, suffixes=(".ann",)),
    "words": Format(
        "a .words file with a .ner file of tags",
        corpora.read_word_files,
        recognises=word_files.recognises,
    ),
    "pubtator": Format(
        "PubTator",
        partial(corpora.read_drafts, pubtator.documents),
        recognises=pubtator.recognises,
    ),
    "webanno": Format(
        "WebAnno TSV",
        partial(corpora.read_drafts, webanno.documents),
        recognises=webanno.recognises,
    ),
    "rasa": Format(
        "Rasa's YAML", partial(corpora.read_drafts, rasa.documents), recognises=corpora.is_rasa
    ),
    "inline": Format(
        "a tagged sentence a line", corpora.read_inline, recognises=corpora.is_plainly_inline
    ),
    "csv": Format(
        "CSV",
        csv_files.read,
        suffixes=(".csv",),
        magic=SHEET_MAGIC,
        recognises=csv_files.recognises,
    ),
    "markup": Format("a sentence a line with [type : mention] markup", corpora.read_slot_lines),
    "conll": Format("CoNLL columns", columns.read, recognises=columns.recognises),
    "text": Format("plain text", prose.read_lines),
    "parquet": Format("Parquet", record_files.read_parquet, magic=(PARQUET_MAGIC,)),
    "spacy": Format("a spaCy DocBin, named .spacy", corpora.read_doc_bin, suffixes=(".spacy",)),
    "dataset": Format("a Hugging Face data set", refuse_file),
}
