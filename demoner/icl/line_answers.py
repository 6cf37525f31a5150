"""Answers that are lines of text: a pair a line, mentions under their type, or a table."""

import re

from demoner.icl.json_answers import IsType, Pair, parse

_BULLET = re.compile(r"^\s*(?:[-*•]\s|\d+[.)]\s)\s*")
_TWO_PARTS = re.compile(r"(.{1,300}?)\s*(?:[:：(]|\s[-–—]\s|->)\s*(.{1,2000}?)[).\s]*")
_FURTHER_FIELD = re.compile(r"\s*(?:[(),;]|\s[-–—]\s)")
_NOTHING = re.compile(r"(?i)\W*(?:none|n/?a|null)?\W*")
_OUTER_QUOTES = re.compile("^[\"'`‘“「]|[\"'`’”」]$")


def pairs_in_lines(answer: str, is_type: IsType) -> list[Pair] | None:
    """None if no line names a known type."""
    pairs: list[Pair] = []
    heading = ""
    names_a_type = False
    for line in answer.splitlines():
        text = _BULLET.sub("", line).replace("**", "").strip("# \t")
        if is_type(text.rstrip(":：")):
            heading = text.rstrip(":：")
            names_a_type = True
        elif (found := _pairs_in_line(text, is_type)) is not None:
            pairs += found
            names_a_type = True
        elif heading and _BULLET.match(line):
            pairs += [(mention, heading) for mention in _one_or_none(text)]
        elif text:
            heading = ""
    if not names_a_type:
        return None
    return [(_OUTER_QUOTES.sub("", mention.strip()), name) for mention, name in pairs]


def _pairs_in_line(text: str, is_type: IsType) -> list[Pair] | None:
    cells = [cell.strip(" `") for cell in text.strip("|").split("|")]
    types = [cell for cell in cells if is_type(cell)]
    if len(cells) > 1 and types:
        others = [cell for cell in cells if cell and cell != types[-1] and not cell.isdecimal()]
        return [(others[0], types[-1])] if others else []

    match = _TWO_PARTS.fullmatch(text)
    if not match:
        return None
    left, right = match.groups()
    if is_type(right):
        return [(left, right)]
    if is_type(left):
        return [(mention, left) for mention in _mentions(right)]
    name = _FURTHER_FIELD.split(right)[0]
    return [(left, name)] if is_type(name) else None


def _mentions(text: str) -> list[str]:
    """What follows a type: a list in brackets, or one mention. Commas are left to the alignment."""
    if not text.startswith("["):
        return _one_or_none(text)
    items = [item for value in parse(text) if isinstance(value, list) for item in value]
    return [str(item) for item in items if isinstance(item, str | int)]


def _one_or_none(text: str) -> list[str]:
    return [] if _NOTHING.fullmatch(text) else [text]
