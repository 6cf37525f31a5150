"""Bytes to text."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from itertools import chain

import chardet
from python_calamine import CalamineError, CalamineWorkbook

from demoner.io.readers.context import UNDECODED, Reading

_PRIOR = {"Windows-1252": 1.25}
_SURROGATE = re.compile(b"\xed[\xa0-\xbf].")

codecs.register_error("demoner", lambda error: (UNDECODED, getattr(error, "end", 0)))


def _encoding_of(head: bytes, reading: Reading) -> str:
    era = chardet.EncodingEra.MODERN_WEB
    ranked = chardet.detect_all(head, True, encoding_era=era, max_bytes=len(head) + 1)
    # A few accents in English text score about the same in many encodings, even Chinese ones.
    found = max(ranked, key=lambda one: one["confidence"] * _PRIOR.get(str(one["encoding"]), 1))
    if not found["encoding"] and found["mime_type"] != "application/octet-stream":
        raise reading.error(
            "", f"not a text file ({found['mime_type']}); unpack it, or save as text"
        )
    guess = codecs.lookup(found["encoding"] or "ascii").name
    if guess.startswith(("utf-16", "utf-32")):
        # Binary files are often taken for UTF-16, but have no byte order mark and few zeros.
        return guess if guess.count("-") == 1 or 4 * head.count(0) > len(head) else "utf-8"
    # UTF-8 with a few broken bytes is refused at those, since any other reading would garble it.
    lenient = _SURROGATE.sub(b"", head).decode(errors="replace")
    if guess == "ascii" or len(re.findall("[^\0-\x7f]", lenient)) > 2 * lenient.count("\ufffd"):
        return "utf-8"
    reading.count(f"not UTF-8, so read as {guess} (--encoding overrides)", times=0)
    return guess


def _sheet_as_csv(content: bytes, reading: Reading) -> str:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        rows = book.get_sheet_by_index(0).to_python(skip_empty_area=False)
    except CalamineError:
        raise reading.error("", "not a text file or a spreadsheet; unpack it") from None
    reading.shapes["a spreadsheet's first sheet"], text = None, io.StringIO()
    whole = ([int(c) if isinstance(c, float) and c.is_integer() else c for c in r] for r in rows)
    csv.writer(text).writerows(whole)
    return text.getvalue()


def decode(chunks: Iterator[bytes], reading: Reading) -> Iterator[str]:
    """The encoding is judged from the first chunk. Line ends are kept as they are."""
    head = next(chunks, b"")
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        yield _sheet_as_csv(b"".join([head, *chunks]), reading)
        return
    if head.startswith(b"\x1f\x8b"):
        raise reading.error("", "not a text file (gzip); unpack it, or end its name in .gz")
    encoding, line = reading.settings.encoding or _encoding_of(head, reading), 1
    try:
        decoder = codecs.getincrementaldecoder(encoding)("demoner")
        "".encode(encoding)
    except (LookupError, TypeError, ValueError):
        raise reading.error("", f"unknown encoding {encoding!r}") from None
    cause = f"not valid {encoding.upper()}; mend that line, or name the encoding with --encoding"
    if _SURROGATE.search(head) and encoding == "utf-8":
        cause = "holds halves of emoji written as surrogates, which UTF-8 forbids; remove them"
    for chunk in chain([head], chunks, [b""]):
        try:
            text = decoder.decode(chunk, final=not chunk)
        except UnicodeError:
            raise reading.error(f"line {line}", cause) from None
        if UNDECODED in text:
            reading.undecoded_cause = cause  # Texts to tag that come before it are still given.
        for mark, fault in (("\0", "not a text file (it holds NUL bytes)"), (UNDECODED, cause)):
            if mark in text and (reading.labelled or chunk is head and mark == "\0"):
                raise reading.error(f"line {line + text[: text.index(mark)].count(chr(10))}", fault)
        line += text.count("\n")
        yield text.removeprefix("\ufeff") if chunk is head else text


def split_lines(text: str) -> list[str]:
    """Only at CR and LF: `str.splitlines` would also split at marks that can be words."""
    return re.split("\r*\n" if "\n" in text else "\r", text)
