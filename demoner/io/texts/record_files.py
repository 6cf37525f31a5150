"""Texts from files of records: JSON, JSON Lines and Parquet."""

import re

from demoner.io.files import InputFile
from demoner.io.parsing.data_sets import parquet_records
from demoner.io.parsing.json_records import first_line_value, json_records
from demoner.io.parsing.records import is_list_of
from demoner.io.reading import Reading
from demoner.io.texts.records import Batches, texts_of

_STRING = r'"(?:[^"\\\n]|\\.)*"'
# An object's first key, or the first item of a list: in a list of lists, or on a line of its own.
_PLAINLY_JSON = re.compile(
    rf"[\s\[]*\{{\s*{_STRING}\s*:|\s*\[\s*\[[\s\[]*{_STRING}\s*[,\]]|\s*\[\s*\n\s*{_STRING}"
)


def is_json(file: InputFile, reading: Reading) -> bool:
    """Prose may start with a bracket or a quote too, so the opening must leave no doubt."""
    if _PLAINLY_JSON.match(file.opening):
        return True
    value = first_line_value(file.opening)
    return bool(value) and is_list_of(value, str)


def read_json(file: InputFile, reading: Reading) -> Batches:
    """JSON Lines are read as they arrive. Any other JSON needs the whole file."""
    is_named_lines = file.suffix in (".jsonl", ".ndjson") or reading.settings.format == "jsonl"
    first_line = file.opening.strip().partition("\n")[0].strip()
    is_a_record_a_line = isinstance(first_line_value(first_line), dict) or (
        is_named_lines and first_line.startswith("{") and first_line.endswith("}")
    )
    if is_a_record_a_line:
        for block in file.blocks():
            yield texts_of(json_records(block.text, reading, block.first_line), reading)
    else:
        yield texts_of(json_records(file.text(), reading), reading)


def read_parquet(file: InputFile, reading: Reading) -> Batches:
    yield texts_of(parquet_records(file, reading), reading)
