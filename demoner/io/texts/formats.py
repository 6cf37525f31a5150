"""The table of formats of text to tag."""

from functools import partial

from demoner.io.files import InputFile
from demoner.io.format_choice import Format
from demoner.io.labelled.formats import inline, pubtator, rasa, webanno, word_files
from demoner.io.labelled.markup import has_slots
from demoner.io.parsing.data_sets import PARQUET_MAGIC, refuse_file
from demoner.io.parsing.json_records import opens_as_json
from demoner.io.parsing.sheets import SHEET_MAGIC
from demoner.io.reading import Reading
from demoner.io.texts import columns, corpora, csv_files, prose, record_files
from demoner.io.texts.records import Batches
from demoner.settings import ReadSettings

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


def settings_that_fit(file: InputFile, reading: Reading) -> ReadSettings:
    """The settings without a --format or --columns that can only be meant for other files.

    One command reads labelled files and raw text with the same flags.
    """
    settings = reading.settings
    if _has_named_format(file, reading):
        return settings
    if file.suffix == ".txt":
        return settings.model_copy(update={"format": None, "columns": None})
    return settings.model_copy(update={"format": None})


def _has_named_format(file: InputFile, reading: Reading) -> bool:
    """For any other format, a file that has it is recognised without the flag."""
    name = reading.settings.format
    if file.head.startswith((*SHEET_MAGIC, PARQUET_MAGIC)) or file.suffix == ".spacy":
        return False
    if name == "csv":
        return not record_files.is_json(file, reading) and csv_files.has_table(file, reading)
    if name == "conll":
        return columns.opens_as_columns(file, reading)
    if name == "inline":
        return inline.recognises(file, reading)
    if name in ("json", "jsonl"):
        return opens_as_json(file.opening)
    if name == "markup":
        return has_slots(file.opening)
    return name == "text"
