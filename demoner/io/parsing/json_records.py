"""JSON and JSON Lines to records, each with the line on which it starts."""

import json
import re
from collections.abc import Iterator
from typing import Any

from demoner.io import fields
from demoner.io.parsing.records import is_text_with_spans
from demoner.io.reading import Reading, RecordError

_MAX_NESTING = 100
# Between records: spaces, commas, comment lines and Markdown's code fences.
_GAP = re.compile(r"(?:[\s\ufeff\x1a,]+|(?:```|//|#).*)*")
_OPENS_JSON = re.compile(r"""\s*(?:\[\s*)*(?:\{\s*["'}]|\[\s*(?:\[\s*"|\]\s*$)|\["[^\n]*[,\]])""")
_OPENS_LIST_OF_RECORDS = re.compile(r'\[\s*(?:\{|\]|\[\s*(?:\[|"(?:[^"\\]|\\.)*"\s*,\s*[\[{]))')
_NEXT_RECORD = re.compile(r"\n[^\s\]}]")
_WRAPPERS = (
    *("data", "annotations", "examples", "records", "rows", "sentences", "items"),
    "common_examples",
)


def opens_as_json(text: str) -> bool:
    start = _past_gap(text, 0)
    if _OPENS_JSON.match(text[start : start + 10_000]):
        return True
    return text.startswith("[" * _MAX_NESTING)


def first_line_value(text: str) -> Any:
    """What the first line holds if it is JSON by itself, or else None."""
    first_line = text.strip().partition("\n")[0]
    try:
        return json.loads(first_line)
    except (ValueError, RecursionError):
        return None


def json_records(text: str, reading: Reading, line: int = 1) -> Iterator[tuple[str, Any]]:
    """The place and value of records that stand one a line, one after another, or in one list.

    A record that cannot be read gives its error as its value. `line` is the text's first line.
    """
    position = 0
    in_list = False
    while True:
        start = _past_gap(text, position)
        line += text.count("\n", position, start)
        if start == len(text):
            break
        if in_list:
            is_bracket = text[start] == "]"
        else:
            is_bracket = _OPENS_LIST_OF_RECORDS.match(text, start) is not None
        if is_bracket:
            in_list = not in_list
            position = start + 1
            continue
        try:
            value, position = _decode(text, start, line, reading)
            records = _unwrapped(value, reading)
            if records is None:
                reading.check_size(f"line {line}", position - start)
                records = [(f"line {line}", value)]
        except RecordError as error:
            if in_list:
                raise  # Within a list there is no telling where the next record starts.
            records = [(f"line {line}", error)]
            following = _NEXT_RECORD.search(text, start)
            position = following.start() if following else len(text)
        yield from records
        line += text.count("\n", start, position)
    if in_list:
        raise reading.error(f"line {line}", "not valid JSON (the list is never closed)")


def _past_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _decode(text: str, start: int, line: int, reading: Reading) -> tuple[Any, int]:
    """The value that starts at `start`, and where it ends."""
    place = f"line {line}"
    too_deep = f"a record may nest {_MAX_NESTING} levels at most"
    try:
        value, end = json.JSONDecoder(strict=False).raw_decode(text, start)
    except RecursionError:
        raise reading.error(place, too_deep) from None
    except json.JSONDecodeError as error:
        last_line = line + text.count("\n", start, error.pos)
        if last_line > line:
            place = f"lines {line} to {last_line}"
        raise reading.error(place, f"not valid JSON ({error.msg}, column {error.colno})") from None
    except ValueError:
        raise reading.error(place, "a number has too many digits") from None
    if _is_too_deep(value):
        raise reading.error(place, too_deep)
    return value, end


def _is_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(_MAX_NESTING):
        contents = [item.values() if isinstance(item, dict) else item for item in level]
        level = [item for items in contents for item in items if isinstance(item, dict | list)]
        if not level:
            return False
    return True


def _unwrapped(value: Any, reading: Reading) -> list[tuple[str, Any]] | None:
    """The records of an object that only wraps them, as `{"data": [...]}` does."""
    if isinstance(value, dict):
        value = value.get("rasa_nlu_data", value)
    if not isinstance(value, dict):
        return None
    names = fields.matching(value, _WRAPPERS)
    has_own_text = set(fields.matching(value, (*fields.TEXT, *fields.WORDS))) - set(names)
    if has_own_text or not all(isinstance(value[name], list) for name in names):
        return None
    for name in names:
        numbered = [(f"record {number}", item) for number, item in enumerate(value[name], 1)]
        # NER Annotator writes null for a line that its user skipped.
        skipped = [place for place, item in numbered if item is None]
        records = [(place, item) for place, item in numbered if item is not None]
        if records and all(_is_record(item) for _, item in records):
            if skipped:
                reading.count("skipped lines left out", skipped[0], len(skipped))
            return records
    return None


def _is_record(item: Any) -> bool:
    return isinstance(item, dict) or is_text_with_spans(item)
