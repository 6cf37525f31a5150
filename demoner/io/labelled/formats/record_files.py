"""Files of records: JSON, JSON Lines and Parquet."""

from demoner.io.files import InputFile
from demoner.io.labelled.records import read_records
from demoner.io.parsing.data_sets import parquet_records
from demoner.io.parsing.json_records import first_line_value, json_records, opens_as_json
from demoner.io.reading import Reading
from demoner.text.sentence import Sentence


def is_json(file: InputFile, reading: Reading) -> bool:
    return opens_as_json(file.opening)


def is_json_lines(file: InputFile, reading: Reading) -> bool:
    return is_json(file, reading) and isinstance(first_line_value(file.opening), dict)


def read_json(file: InputFile, reading: Reading) -> list[Sentence]:
    return read_records(json_records(file.text(), reading), reading)


def read_parquet(file: InputFile, reading: Reading) -> list[Sentence]:
    return read_records(parquet_records(file, reading), reading)
