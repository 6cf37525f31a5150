"""CoNLL and its relatives."""

from demoner.io.files import InputFile
from demoner.io.labelled.formats.xml_files import refuse_inline_xml
from demoner.io.labelled.word_rows import read_word_rows
from demoner.io.parsing.column_files import column_table
from demoner.io.reading import NoLabelsError, Reading
from demoner.text.sentence import Sentence


def read(file: InputFile, reading: Reading) -> list[Sentence]:
    try:
        return read_word_rows(column_table(file.text(), reading), reading)
    except NoLabelsError:
        refuse_inline_xml(file.opening, reading)
        raise
