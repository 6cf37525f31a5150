"""Answers that are lists or objects, in JSON or in something like it."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import json_repair

# A mention, and its type as the answer wrote it.
Pair = tuple[str, str]
IsType = Callable[[str], bool]

_MENTION_KEYS = ("mention", "text", "entity", "name", "span", "word", "value")
_TYPE_KEYS = ("type", "label", "entity_type", "category", "tag", "entity")
_OPENING_BRACKET = re.compile(r"[\[{(（]")
_PUNCTUATION = {"(": "[", ")": "]", "（": "[", "）": "]", "，": ","}
_TOKEN = re.compile(
    r"""
    (?P<string> "(?:[^"\\\n]|\\.)*" )
    # A string in other quotes ends only before a delimiter, so it may hold an apostrophe.
    | (?<!\w) ['`‘“「] (?P<quoted> .{0,300}? ) ['`’”」] (?=\s*[,，:\])）}])
    # Brackets around unquoted words, whose commas may belong to the mention.
    | [\[(（] (?P<bare> [^\s\[\](){}（）"'`‘“「] [^\[\](){}（）"\n]{0,300} ) [\])）]
    | (?P<cut_off> (?<!\w) ["'`‘“「] [^"'`’”」\n]* \Z )
    | (?P<opening> [\[{(（] )
    | (?P<closing> [\]})）] )
    | ，
    """,
    re.VERBOSE,
)


def parse(answer: str) -> list[Any]:
    """Each list and object in the answer. Of one that is cut off, the whole items are kept."""
    values = []
    end = 0
    # Given several values of one shape, json-repair keeps only the last. So it gets one at a time.
    while opening := _OPENING_BRACKET.search(answer, end):
        end = _end_of_value(answer, opening.start())
        text = _TOKEN.sub(_in_json_notation, answer[opening.start() : end])
        with suppress(ValueError, RecursionError):
            values.append(json_repair.loads(text))
    return values


def _end_of_value(answer: str, start: int) -> int:
    """Where the bracket at `start` is closed, or else the end of the answer."""
    depth = 0
    for token in _TOKEN.finditer(answer, start):
        if token["opening"]:
            depth += 1
        elif token["closing"]:
            depth -= 1
        if depth == 0:
            return token.end()
    return len(answer)


def _in_json_notation(token: re.Match[str]) -> str:
    """json-repair mends JSON's structure, but misreads tuples and other languages' quotes."""
    if token["string"]:
        return token["string"]
    if token["quoted"] is not None:
        return json.dumps(token["quoted"].replace("\\'", "'"), ensure_ascii=False)
    if token["bare"]:
        return json.dumps([token["bare"]], ensure_ascii=False)
    if token["cut_off"]:
        return ""  # json-repair would close it, and so make a mention of half a name.
    return _PUNCTUATION.get(token[0], token[0])


def pairs_in_json(value: Any, is_type: IsType) -> Iterator[Pair]:
    """The pairs at any depth of a parsed value."""
    if isinstance(value, dict):
        yield from _pairs_in_object(value, is_type)
    elif isinstance(value, list):
        fields = [item for item in value if isinstance(item, str | int)]
        yield from _pairs_in_fields(fields, is_type)
        for item in value:
            yield from pairs_in_json(item, is_type)


def _pairs_in_fields(fields: list[str | int], is_type: IsType) -> list[Pair]:
    """A mention and a type in either order. Further fields, such as a confidence, are ignored."""
    texts = [field for field in fields if isinstance(field, str)]
    if len(fields) == 1 and texts:
        return _pair_in_words(texts[0], is_type)
    if len(fields) == 2 and texts:
        return [_mention_first(str(fields[0]), str(fields[1]), is_type)]
    if len(texts) >= 4 and all(map(is_type, texts[1::2])):  # The pairs' own brackets are missing.
        return list(zip(texts[::2], texts[1::2], strict=False))
    types = [text for text in texts if is_type(text)]
    others = [text for text in texts if not is_type(text)]
    return [(others[0], types[0])] if types and others else []


def _pair_in_words(text: str, is_type: IsType) -> list[Pair]:
    """Unquoted words, such as `Acme, Inc., ORG`, are a pair only if they name a known type."""
    parts = re.split("[,，]", text)
    for index in reversed(range(len(parts))):
        name = parts[index].strip()
        mention = ",".join(parts[:index] or parts[1:]).strip()
        if mention and is_type(name):
            return [(mention, name)]
    return []


def _pairs_in_object(fields: dict[str, Any], is_type: IsType) -> Iterator[Pair]:
    by_key = {str(key).lower(): value for key, value in fields.items()}
    mention_key = next((key for key in _MENTION_KEYS if key in by_key), None)
    type_key = next((key for key in _TYPE_KEYS if key in by_key and key != mention_key), None)
    if mention_key and type_key:
        yield from pairs_in_json([by_key[mention_key], by_key[type_key]], is_type)
        return

    pairs = []  # As in {"PER": ["Ada"]} or {"Ada": "PER"}.
    for key, value in fields.items():
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, str | int) and item != "":
                pairs.append(_mention_first(str(item), key, is_type))
    if any(is_type(name) for _, name in pairs):
        yield from pairs
    else:  # As in {"entities": [...]}.
        for value in fields.values():
            yield from pairs_in_json(value, is_type)


def _mention_first(first: str, second: str, is_type: IsType) -> Pair:
    if is_type(first) and not is_type(second):
        return second, first
    return first, second
