"""Answers that are lines of text: a pair a line, mentions under their type, or a table."""

import json
import re
from collections.abc import Callable, Iterator

Pair = tuple[str, str]

_BULLET = re.compile(r"\s*(?:[-*•]\s|\d+[.)]\s)\s*")
_PAIR = re.compile(r"(.{1,300}?)\s*(?:[:：(]|\s[-–—]\s|->)\s*(.{1,2000}?)[).\s]*")
_NOTHING = re.compile(r"(?i)\W*(?:none|n/?a|null)?\W*")


def pairs_in_lines(answer: str, is_type: Callable[[str], object]) -> list[Pair] | None:
    """None if no line names a known type."""
    pairs: list[Pair] = []
    heading, is_read = "", False
    for line in answer.splitlines():
        text = _BULLET.sub("", line, count=1).replace("**", "").strip("# \t")
        cells = [cell.strip(" `") for cell in text.strip("|").split("|")]
        types = [cell for cell in cells if is_type(cell)]
        match = _PAIR.fullmatch(text)
        if is_type(text.rstrip(":：")):
            heading = text.rstrip(":：")
        elif len(cells) > 1 and types:
            others = [cell for cell in cells if cell and cell != types[-1] and not cell.isdecimal()]
            pairs += [(mention, types[-1]) for mention in others[:1]]
        elif match and is_type(match[2]):
            pairs.append((match[1], match[2]))
        elif match and is_type(match[1]):
            pairs += [(mention, match[1]) for mention in _listed(match[2])]
        elif heading and _BULLET.match(line):
            pairs += [(text, heading)] * (not _NOTHING.fullmatch(text))
        else:
            heading = heading if not text else ""
            continue
        is_read = True
    return pairs if is_read else None


def _listed(text: str) -> Iterator[str]:
    """What follows a type: a list in brackets, or one mention. Commas are left to the alignment."""
    if text.startswith("["):
        found = re.findall(r""""((?:[^"\\]|\\.)*)"|'(.*?)'(?=\s*[,\]])""", text)
        quoted = [_unescaped(double) or single for double, single in found]
        yield from quoted or filter(None, map(str.strip, text.strip("[]").split(",")))
    elif not _NOTHING.fullmatch(text):
        yield text


def _unescaped(text: str) -> str:
    try:
        return str(json.loads(f'"{text}"', strict=False))
    except ValueError:
        return text
