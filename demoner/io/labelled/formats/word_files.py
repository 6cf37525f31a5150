"""A sentence on each line of a .words file, and its tags on that line of a .ner file."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from demoner.io.files import InputFile, read_text, split_lines
from demoner.io.labelled.tagged import tagged_sentence
from demoner.io.reading import Reading
from demoner.text.sentence import Sentence


def is_tags_of_words_file(path: Path) -> bool:
    return path.suffix == ".ner" and path.with_suffix(".words").is_file()


def recognises(file: InputFile, reading: Reading) -> bool:
    """Whether the file is either half of a pair."""
    suffixes = (".words", ".ner")
    if file.path.suffix not in suffixes:
        return False
    return all(file.path.with_suffix(suffix).is_file() for suffix in suffixes)


def tagged_lines(file: InputFile, reading: Reading) -> Iterator[tuple[str, list[str], list[str]]]:
    """Each sentence's place, words and tags."""
    word_file, tag_file = file.path.with_suffix(".words"), file.path.with_suffix(".ner")
    for needed in (word_file, tag_file):
        if not needed.is_file():
            cause = f"there is no {needed.name}, and the words and tags need a file each"
            raise reading.error("", cause)
    word_lines = split_lines(read_text(word_file, reading))
    tag_lines = split_lines(read_text(tag_file, reading))
    pairs = zip_longest(word_lines, tag_lines, fillvalue="")
    for number, (word_line, tag_line) in enumerate(pairs, 1):
        place, words, tags = f"line {number}", word_line.split(), tag_line.split()
        if len(words) != len(tags):
            cause = (
                f"{len(words)} words in {word_file.name} but {len(tags)} tags in {tag_file.name}"
            )
            raise reading.error(place, cause)
        if words:
            yield place, words, tags


def read(file: InputFile, reading: Reading) -> Iterator[Sentence]:
    for place, words, tags in tagged_lines(file, reading):
        yield tagged_sentence(words, tags, place, reading)
