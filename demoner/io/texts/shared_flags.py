"""Reading raw text with flags that also describe a command's labelled files."""

from demoner.io.files import InputFile
from demoner.io.labelled.formats import inline
from demoner.io.labelled.markup import has_slots
from demoner.io.parsing.data_sets import PARQUET_MAGIC
from demoner.io.parsing.json_records import opens_as_json
from demoner.io.parsing.sheets import SHEET_MAGIC
from demoner.io.reading import Reading
from demoner.io.texts import columns, csv_files, record_files
from demoner.settings import ReadSettings


def settings_that_fit(file: InputFile, reading: Reading) -> ReadSettings:
    """The settings without a --format or --columns that can only be meant for other files."""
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
