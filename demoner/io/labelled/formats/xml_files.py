"""XML, which is recognised only to be refused by its name."""

import re

from demoner.io.files import InputFile
from demoner.io.reading import NoLabelsError, Reading

_SUFFIXES = (".xml", ".xmi")
_ELEMENT = re.compile(r"<([A-Za-z][\w:.-]*)(?: [^<>]*)?>[^<]*</\1>|<[A-Za-z][\w:.-]* [^<>]*/>")
_CAUSE = (
    "XML, which cannot be read as labelled data; export CoNLL, JSON Lines or WebAnno TSV instead"
)


def refuse_xml(file: InputFile, reading: Reading) -> None:
    """Refuse a file that says it is XML, by its name or its first line."""
    is_declared = file.head[:100].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<?xml")
    if (is_declared or file.suffix in _SUFFIXES) and not reading.settings.format:
        raise reading.error("", f"this is {_CAUSE}")


def refuse_inline_xml(text: str, reading: Reading) -> None:
    """For a text in which no other labels were found. It may be raw text with some HTML."""
    if element := _ELEMENT.search(text):
        line = text.count("\n", 0, element.start()) + 1
        raise reading.error(f"line {line}", f"this is marked up in {_CAUSE}", NoLabelsError)
