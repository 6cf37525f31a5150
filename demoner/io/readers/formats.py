"""The table of file formats. `--format`, its help and the manual all read it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from demoner.io.readers import brat, columns, csv_files, json_files
from demoner.io.readers import line_formats as lines
from demoner.io.readers.context import Reading
from demoner.io.readers.encoding import split_lines
from demoner.io.readers.offsets import marked_sentence
from demoner.text.sentence import Sentence


@dataclass(frozen=True)
class Format:
    """`recognises` gets the start of a file's text, and `read` all of it.

    Where a format `streams`, text to tag is read in blocks of lines as it arrives. One with no
    `read` is not text, and is recognised by its path or its first bytes.
    """

    title: str
    recognises: Callable[[str, Reading], object] = lambda text, reading: False
    read: Callable[[str, Reading], Iterable[Sentence]] | None = None
    streams: bool = False


def _read_lines(text: str, reading: Reading) -> Iterator[Sentence]:
    texts = split_lines(text)
    for number, line in enumerate(texts if texts[-1] else texts[:-1], reading.first_line):
        place = f"line {number}"
        yield reading.attempt(place, marked_sentence, line, [], place, reading)


# The first that recognises a file reads it.
FORMATS = {
    "jsonl": Format("JSON Lines", json_files.is_json_lines, json_files.read_json, streams=True),
    "json": Format("JSON", json_files.is_json, json_files.read_json),
    "brat": Format("brat", brat.is_brat, lambda _, to: [brat.read_brat(Path(to.name), to)]),
    "pubtator": Format("PubTator", lambda text, _: lines.PUBTATOR.match(text), lines.read_pubtator),
    "webanno": Format("WebAnno TSV", lambda text, _: lines.WEBANNO.match(text), lines.read_webanno),
    "inline": Format("a tagged sentence a line", lines.is_inline, lines.read_inline),
    "csv": Format("CSV", csv_files.csv_delimiter, csv_files.read_csv),
    "conll": Format("CoNLL columns", columns.is_columns, columns.read_columns),
    "text": Format("plain text", lambda text, reading: True, _read_lines, streams=True),
    "words": Format("a .words file with a .ner file of tags"),
    "parquet": Format("Parquet"),
    "spacy": Format("a spaCy DocBin, named .spacy"),
    "dataset": Format("a Hugging Face data set"),
}
