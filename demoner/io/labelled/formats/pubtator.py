"""PubTator: each document's title and abstract, and then a line for each entity."""

import re
from collections.abc import Iterator

from demoner.io.files import InputFile, filled_lines
from demoner.io.labelled.annotated import annotated_sentence
from demoner.io.labelled.drafts import Annotation, Draft
from demoner.io.reading import Reading, quoted
from demoner.text.sentence import Sentence

_TITLE = re.compile(r"\s*[^\s|]+\|t\|(.*)")
_ABSTRACT = re.compile(r"[^\s|]+\|a\|(.*)")


def recognises(file: InputFile, reading: Reading) -> bool:
    return _TITLE.match(file.opening) is not None


def documents(file: InputFile, reading: Reading) -> list[Draft]:
    """Offsets count the title, one space and the abstract."""
    drafts: list[Draft] = []
    for place, line in filled_lines(file.text()):
        cells = line.split("\t")
        is_entity = len(cells) >= 5 and cells[1].isdecimal() and cells[2].isdecimal()
        is_relation = len(cells) >= 4 and not cells[1].isdecimal()
        if title := _TITLE.match(line):
            drafts.append(Draft(title[1], place))
        elif drafts and (abstract := _ABSTRACT.match(line)):
            drafts[-1].text += " " + abstract[1]
        elif drafts and is_entity:
            _, start, end, mention, label = cells[:5]
            drafts[-1].annotations.append(Annotation(int(start), int(end), label, mention, place))
        elif not is_relation:
            raise reading.error(place, f"{quoted(line)} is no title, abstract or entity")
    return drafts


def read(file: InputFile, reading: Reading) -> Iterator[Sentence]:
    return (annotated_sentence(draft, reading) for draft in documents(file, reading))
