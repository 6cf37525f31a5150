"""A tagged sentence a line: "Ada|NNP|B-PER left|VBD|O", "Ada/B-PER" or "Ada left<tab>B-PER O"."""

import re
from collections.abc import Iterator

from demoner.io.files import InputFile, filled_lines, split_lines
from demoner.io.labelled.tagged import tagged_sentence
from demoner.io.parsing.tags import is_tag
from demoner.io.reading import Reading
from demoner.text.sentence import Sentence

_WITH_BARS = re.compile(r"(.+?)(?:\|[^|]+)?\|([^|]+)")
_WITH_SLASH = re.compile(r"(.+)/(.+)")
_SAMPLE_CHARACTERS = 5_000
_SAMPLE_LINES = 20


def words_and_tags(line: str) -> tuple[list[str], list[str]]:
    """A word that has no tag gets an empty one."""
    before_tab, tab, after_tab = line.strip().partition("\t")
    if tab:
        return before_tab.split(), after_tab.split()
    words, tags = [], []
    for item in line.split():
        match = _WITH_BARS.fullmatch(item) or _WITH_SLASH.fullmatch(item)
        words.append(match[1] if match else item)
        tags.append(match[2] if match else "")
    return words, tags


def recognises(file: InputFile, reading: Reading) -> bool:
    """Most lines must be tagged and many have several words, since CoNLL's have one."""
    sample = split_lines(file.opening[:_SAMPLE_CHARACTERS])[:_SAMPLE_LINES]
    lines = [words_and_tags(line) for line in sample if line.strip()]
    tagged = [(words, tags) for words, tags in lines if tags and all(map(is_tag, tags))]
    with_several = sum(len(words) == len(tags) > 1 for words, tags in tagged)
    return 2 * len(tagged) > len(lines) and 3 * with_several > len(tagged)


def read(file: InputFile, reading: Reading) -> Iterator[Sentence]:
    for place, line in filled_lines(file.text()):
        reading.check_size(place, len(line))
        words, tags = words_and_tags(line)
        yield tagged_sentence(words, tags, place, reading)
