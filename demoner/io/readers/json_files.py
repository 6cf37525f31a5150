"""JSON and JSON Lines to records, each with the line on which it starts."""

import json
import re
from collections.abc import Iterator
from typing import Any

from demoner.io.readers import fields
from demoner.io.readers.context import MAX_NESTING, Reading, RecordError
from demoner.io.readers.records import is_pair, read_records
from demoner.text.sentence import Sentence

# Between records: spaces, commas, comment lines and Markdown's code fences.
_GAP = re.compile(r"(?:[\s\ufeff\x1a,]+|(?:```|//|#).*)*")
_OPENS_JSON = re.compile(r"""\s*(?:\[\s*)*(?:\{\s*["'}]|\[\s*(?:\[\s*"|\]\s*$)|\["[^\n]*[,\]])""")
_OPENS_LIST_OF_RECORDS = re.compile(r'\[\s*(?:\{|\]|\[\s*(?:\[|"(?:[^"\\]|\\.)*"\s*,\s*[\[{]))')
_NEXT_RECORD = re.compile(r"\n[^\s\]}]")
_WRAPPERS = ("data", "annotations", "examples", "records", "rows", "sentences", "items")


def _past_gap(text: str, at: int) -> int:
    return gap.end() if (gap := _GAP.match(text, at)) else at


def is_json(head: str, _: Reading) -> bool:
    start = head[_past_gap(head, 0) :][:10_000]
    return _OPENS_JSON.match(start) is not None or head.startswith("[" * MAX_NESTING)


def is_json_lines(head: str, reading: Reading) -> bool:
    first_line = head.strip().partition("\n")[0]
    try:
        return is_json(head, reading) and isinstance(json.loads(first_line), dict)
    except (ValueError, RecursionError):
        return False


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_NESTING):
        lists = [item.values() if isinstance(item, dict) else item for item in level]
        level = [item for items in lists for item in items if isinstance(item, dict | list)]
        if not level:
            return False
    return True


def _decode(text: str, start: int, line: int, reading: Reading) -> tuple[Any, int]:
    too_deep = f"a record may nest {MAX_NESTING} levels at most"
    try:
        value, end = json.JSONDecoder(strict=False).raw_decode(text, start)
    except RecursionError:
        raise reading.error(f"line {line}", too_deep) from None
    except json.JSONDecodeError as error:
        last = line + text.count("\n", start, error.pos)
        span = f"line {line}" if last == line else f"lines {line} to {last}"
        raise reading.error(span, f"not valid JSON ({error.msg}, column {error.colno})") from None
    except ValueError:
        raise reading.error(f"line {line}", "a number has too many digits") from None
    if isinstance(value, dict | list) and _is_too_deep(value):
        raise reading.error(f"line {line}", too_deep)
    return value, end


def _unwrapped(value: Any) -> list[Any] | None:
    """The records of an object that only wraps them, as in `{"data": [...]}`."""
    if not isinstance(value, dict):
        return None
    names = fields.matching(value, _WRAPPERS)
    content = set(fields.matching(value, (*fields.TEXT, *fields.WORDS))) - set(names)
    if content or not all(isinstance(value[name], list) for name in names):
        return None
    lists = [value[name] for name in names if value[name]]
    return next((x for x in lists if all(isinstance(i, dict) or is_pair(i) for i in x)), None)


def read_json(text: str, reading: Reading) -> Iterator[Sentence]:
    return read_records(json_records(text, reading), reading)


def json_records(text: str, reading: Reading) -> Iterator[tuple[str, Any]]:
    """Records may stand one a line, one after another, or in one list."""
    at, in_list, line = 0, False, reading.first_line
    while True:
        start = _past_gap(text, at)
        line += text.count("\n", at, start)
        if start == len(text):
            if in_list:
                raise reading.error(f"line {line}", "not valid JSON (the list is never closed)")
            return
        if text[start] == "]" if in_list else _OPENS_LIST_OF_RECORDS.match(text, start):
            at, in_list = start + 1, not in_list
            continue
        try:
            value, at = _decode(text, start, line, reading)
            if (inner := _unwrapped(value)) is None:
                reading.check_size(f"line {line}", at - start)
        except RecordError as error:
            if in_list:
                raise  # Within a list there is no telling where the next record starts.
            value, inner = reading.skipped(error), None
            at = found.start() if (found := _NEXT_RECORD.search(text, start)) else len(text)
        if inner is None:
            yield f"line {line}", value
        else:
            yield from ((f"record {number}", item) for number, item in enumerate(inner, 1))
        line += text.count("\n", start, at)
