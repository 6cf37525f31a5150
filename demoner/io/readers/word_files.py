"""A sentence on each line of a .words file, and its tags on that line of a .ner file."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from demoner.io.readers.context import Reading
from demoner.io.readers.encoding import decode, split_lines
from demoner.io.readers.tags import tagged_sentence
from demoner.text.sentence import Sentence


def holds_tags(path: Path) -> bool:
    return path.suffix == ".ner" and path.with_suffix(".words").is_file()


def is_pair(path: Path, reading: Reading) -> bool:
    """A .words file with no tags beside it is still plain text to tag."""
    has_tags = path.with_suffix(".ner").is_file() if path.suffix == ".words" else False
    return holds_tags(path) or has_tags or (path.suffix == ".words" and reading.labelled)


def read(path: Path, reading: Reading) -> Iterator[Sentence]:
    files = path.with_suffix(".words"), path.with_suffix(".ner")
    if missing := [file.name for file in files if not file.is_file()]:
        raise reading.error(
            "", f"there is no {missing[0]}, and the words and tags need a file each"
        )
    texts = ("".join(decode(iter([file.read_bytes()]), reading)) for file in files)
    for number, lines in enumerate(zip_longest(*map(split_lines, texts), fillvalue=""), 1):
        place, (words, tags) = f"line {number}", map(str.split, lines)
        if len(words) != len(tags):
            counts = (
                f"{len(words)} words in {files[0].name} but {len(tags)} tags in {files[1].name}"
            )
            raise reading.error(place, counts)
        if words:
            tags = tags if reading.labelled else ["O"] * len(words)
            yield tagged_sentence(words, tags, [place] * len(words), True, reading)
