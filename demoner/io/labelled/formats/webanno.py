"""WebAnno TSV 3, which INCEpTION writes too."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from demoner.io.files import InputFile, filled_lines
from demoner.io.labelled.annotated import annotated_sentence
from demoner.io.labelled.drafts import Annotation, Draft
from demoner.io.reading import Reading, quoted
from demoner.text.sentence import Sentence, Span

_FIRST_LINE = re.compile(r"\s*#FORMAT=WebAnno TSV 3")
_SPAN_LAYER = re.compile("#T_SP=([^\t\r\n]*)")
_WORD_ID = re.compile(r" *\d+-\d+ *")
# PER[1] marks each word of one entity. A type with no number covers just its word.
_TYPE_AND_NUMBER = re.compile(r"([^|\[]+)(?:\[(\d+)\])?")
_WORD_COLUMN = 2
_FIRST_LAYER_COLUMN = 3


def recognises(file: InputFile, reading: Reading) -> bool:
    return _FIRST_LINE.match(file.opening) is not None


def documents(file: InputFile, reading: Reading) -> Iterator[Draft]:
    """A draft for each sentence."""
    text = file.text()
    column = _type_column(text, reading)
    rows = [
        (place, line) for place, line in filled_lines(text) if not line.startswith(("#", "```"))
    ]
    for _, sentence in groupby(rows, key=_sentence_number):
        yield _draft(sentence, column, reading)


def read(file: InputFile, reading: Reading) -> Iterator[Sentence]:
    return (annotated_sentence(draft, reading) for draft in documents(file, reading))


def _sentence_number(row: tuple[str, str]) -> str:
    _, line = row
    return line.partition("-")[0].strip()


def _type_column(text: str, reading: Reading) -> int:
    """Each feature of each layer that the header declares has a column."""
    if len(reading.columns) > 1 and str(reading.columns[1]).isdecimal():
        return int(reading.columns[1]) - 1
    names = []
    for declaration in _SPAN_LAYER.findall(text):
        layer, *features = declaration.split("|")
        names += [f"{layer}.{feature}" for feature in features or [""]]
    for column, name in enumerate(names, _FIRST_LAYER_COLUMN):
        if name.endswith("NamedEntity.value") or len(names) == 1:
            return column
    raise reading.error("", "no layer is NamedEntity; choose its column, as in --columns 3,4")


def _draft(rows: Iterable[tuple[str, str]], column: int, reading: Reading) -> Draft:
    places = []
    words: list[str] = []
    spans: dict[tuple[str, str | int], Span] = {}
    for index, (place, line) in enumerate(rows):
        cells = [re.sub(r"\\(.)", r"\1", cell) for cell in line.split("\t")]
        if len(cells) <= max(_WORD_COLUMN, column) or not _WORD_ID.fullmatch(cells[0]):
            raise reading.error(place, f"{quoted(line)} is not the row of a whole word")
        places.append(place)
        words.append(cells[_WORD_COLUMN])
        for label, number in _TYPE_AND_NUMBER.findall(cells[column]):
            if label == "*":
                reading.count("words of entities with no type left out", place)
            elif label.strip() not in ("_", ""):
                key = (label, number or index)
                start = spans[key].start if key in spans else index
                spans[key] = Span(start, index + 1, label)
    joined = Sentence.from_words(words)
    entities = [joined.entity(span) for span in spans.values()]
    annotations = [Annotation(e.start, e.end, e.label, place=places[0]) for e in entities]
    return Draft(joined.text, places[0], annotations, words=joined.offsets)
