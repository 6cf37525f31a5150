"""Formats with a document or a sentence on a line: PubTator, WebAnno's TSV and inline tags."""

import re
from collections.abc import Iterator
from itertools import groupby

from demoner.io.readers.context import Reading, quoted
from demoner.io.readers.encoding import split_lines
from demoner.io.readers.offsets import Marked, marked_sentence
from demoner.io.readers.tags import is_tag, tagged_sentence
from demoner.text.sentence import Sentence, Span

PUBTATOR = re.compile(r"\s*[^\s|]+\|t\|")
WEBANNO = re.compile(r"\s*#FORMAT=WebAnno TSV 3")


def _blocks(text: str, opening: str) -> list[list[tuple[str, str]]]:
    """The filled lines with their places, in a group from each line that `opening` matches."""
    blocks: list[list[tuple[str, str]]] = [[]]
    for number, line in enumerate(split_lines(text), 1):
        blocks += [[]] * bool(re.match(opening, line))
        blocks[-1] += [(f"line {number}", line)] * bool(line.strip())
    return blocks[1:]


def read_pubtator(text: str, reading: Reading) -> Iterator[Sentence]:
    for block in _blocks(text, PUBTATOR.pattern):
        parts, spans = [], []
        for place, line in block:
            cells = line.split("\t")
            if found := re.match(r"[^\s|]+\|[ta]\|(.*)", line):
                parts.append(found[1])
            elif len(cells) >= 5 and cells[1].isdecimal() and cells[2].isdecimal():
                spans.append(Marked(int(cells[1]), int(cells[2]), cells[4], cells[3], place))
            elif len(cells) < 4 or cells[1].isdecimal():  # Relations have a type there.
                raise reading.error(place, f"{quoted(line)} is no title, abstract or entity")
        yield marked_sentence(" ".join(parts), spans * reading.labelled, block[0][0], reading)


def read_webanno(text: str, reading: Reading) -> Iterator[Sentence]:
    layers = [line.split("|") for line in re.findall("#T_SP=([^\t\r\n]*)", text)]
    names = [f"{layer[0]}.{feature}" for layer in layers for feature in layer[1:] or [""]]
    usual = [n for n, name in enumerate(names, 4) if name.endswith("NamedEntity.value")]
    column = str([*(reading.settings.columns or [])[1:2], *usual, 4 if len(names) == 1 else ""][0])
    if not column.isdecimal():
        raise reading.error("", "no layer is NamedEntity; choose its column, as in --columns 3,4")
    rows = [
        line for (line,) in filter(None, _blocks(text, "")) if not line[1].startswith(("#", "```"))
    ]
    for _, same in groupby(rows, lambda row: row[1].partition("-")[0].strip()):
        block = list(same)
        words: list[str] = []
        found: dict[tuple[str, str | int], Span] = {}
        for place, line in block:
            cells = [re.sub(r"\\(.)", r"\1", cell) for cell in line.split("\t")]
            if len(cells) < max(3, int(column)) or not re.fullmatch(r" *\d+-\d+ *", cells[0]):
                raise reading.error(place, f"{quoted(line)} is not the row of a whole word")
            # PER[1] marks each word of one entity. A type with no number covers just its word.
            for label, number in re.findall(r"([^|\[]+)(?:\[(\d+)\])?", cells[int(column) - 1]):
                if label == "*":
                    reading.count("words of entities with no type left out", place)
                elif label.strip() not in ("_", ""):
                    start = found.get(key := (label, number or len(words)), Span(len(words), 0, ""))
                    found[key] = Span(start.start, len(words) + 1, label)
            words.append(cells[2])
        joined, place = Sentence.from_words(words), block[0][0]
        entities = [joined.entity(span) for span in found.values() if reading.labelled]
        spans = [Marked(item.start, item.end, item.label, place=place) for item in entities]
        yield marked_sentence(joined.text, spans, place, reading, joined.offsets)


def _inline(line: str) -> tuple[list[str], list[str]]:
    """The words and tags of "Ada|NNP|B-PER left|VBD|O", "Ada/B-PER" or "Ada left<tab>B-PER O"."""
    words, tab, tags = line.strip().partition("\t")
    if tab:
        return words.split(), tags.split()
    pairs = [
        re.fullmatch(r"(.+?)(?:\|[^|]+)?\|([^|]+)|(.+)/(.+)|.*", item) for item in line.split()
    ]
    return [p[1] or p[3] or p[0] for p in pairs if p], [p[2] or p[4] or "" for p in pairs if p]


def is_inline(text: str, _: Reading) -> bool:
    lines = [_inline(line) for line in split_lines(text[:5_000])[:20] if line.strip()]
    tagged = [tags for _, tags in lines if tags and all(map(is_tag, tags))]
    several = [tags for words, tags in lines if tags in tagged and len(words) == len(tags) > 1]
    return 2 * len(tagged) > len(lines) and 3 * len(several) > len(tagged)


def read_inline(text: str, reading: Reading) -> Iterator[Sentence]:
    for ((place, line),) in filter(None, _blocks(text, "")):
        words, tags = _inline(line)
        if len(words) != len(tags):
            raise reading.error(place, f"{len(words)} words but {len(tags)} tags")
        tags = tags if reading.labelled else ["O"] * len(words)
        yield tagged_sentence(words, tags, [place] * len(words), True, reading)
