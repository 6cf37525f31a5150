"""Plain text: a record for each line of a file, or for each file of a folder."""

from collections.abc import Iterator
from pathlib import Path

from demoner.io.files import Block, InputFile, read_text, split_lines
from demoner.io.folders import files_in
from demoner.io.reading import Reading, RecordError
from demoner.io.texts.records import BadRecord, Batches, text_to_tag
from demoner.text.sentence import Sentence


def read_lines(file: InputFile, reading: Reading) -> Batches:
    for block in file.blocks():
        yield _lines(block, reading)


def _lines(block: Block, reading: Reading) -> Iterator[Sentence]:
    lines = split_lines(block.text)
    if not lines[-1]:
        lines.pop()  # What follows the last line break is no line.
    for number, line in enumerate(lines, block.first_line):
        yield text_to_tag(line, f"line {number}", reading)


def read_folder(folder: Path, reading: Reading) -> Batches:
    for path in files_in(folder, [".txt"], ".txt files", reading):
        name = path.relative_to(folder).as_posix()
        own_reading = Reading(str(path), reading.settings)
        try:
            text = read_text(path, own_reading)
            own_reading.check_size("", len(text))
            document = text_to_tag(text, "", own_reading, extra={"file": name})
        except RecordError as error:
            document = BadRecord.of(error, file=name)
        own_reading.report()
        yield [document]
