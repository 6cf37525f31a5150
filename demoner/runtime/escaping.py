"""Keeping users' text as text in a terminal, a spreadsheet or a Markdown file."""

import json
import re
from typing import Any

# Control characters, and those that reverse the direction of text.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# JSON allows these bare, but they steer terminals, break lines or cannot be encoded.
_ESCAPED = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA = re.compile(r"\s*[=+@-]")
# Characters that Markdown may act on. An underscore inside a word is harmless.
_MARKUP = re.compile(r"[\\`*<|~$#]|\](?=[(:])|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")


def printable(text: str) -> str:
    """Spell out control characters, so that user text cannot steer a terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def spreadsheet_cell(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if _FORMULA.match(value) else text


def markdown_text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))


def json_line(content: Any) -> str:
    line = json.dumps(content, ensure_ascii=False, default=str)
    return _ESCAPED.sub(lambda match: f"\\u{ord(match[0]):04x}", line)
