"""Bytes to text."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from demoner.corpus.readers.context import UNDECODED, Reading

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_NOT_TEXT = {
    b"\x1f\x8b": "gzip; unpack it first",
    b"PK\x03\x04": "a zip archive or an Office document; unpack it, or save it as CSV",
    b"\xd0\xcf\x11\xe0": "an Office document; save it as CSV",
    b"\xfd7zXZ": "xz; unpack it first",
    b"BZh91AY": "bzip2; unpack it first",
    b"%PDF-": "PDF",
}
_UTF8_SEQUENCE = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}")
_HIGH_RUN = re.compile(rb"[\x80-\xff]+")
_HIGH_WORD = re.compile(rb"(?<![A-Za-z\x80-\xff])[\x80-\xff]{2,}(?![A-Za-z\x80-\xff])")

codecs.register_error("demoner", lambda error: (UNDECODED, getattr(error, "end", 0)))


def _encoding_of(head: bytes, reading: Reading) -> str:
    for magic, kind in _NOT_TEXT.items():
        if head.startswith(magic):
            raise reading.error("", f"not a text file ({kind})")
    if named := reading.settings.encoding:
        try:
            "".encode(named).decode(named), b"a   ".decode(named, "ignore")
        except (LookupError, ValueError):
            raise reading.error("", f"unknown encoding {named!r}") from None
        return named
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if head.startswith(mark):
            return encoding
    for encoding, start in (("utf-16-le", 1), ("utf-16-be", 0)):
        if (
            head[start::2].count(0) > len(head) / 4
            and head[1 - start :: 2].count(0) < len(head) / 50
        ):
            return encoding
    if b"\0" in head:
        line = head.count(b"\n", 0, head.index(0)) + 1
        raise reading.error(f"line {line}", "not a text file (it holds NUL bytes)")
    try:
        head.decode()
    except UnicodeDecodeError as error:
        is_cut_short = error.reason == "unexpected end of data" and len(head) > 4096
        if not is_cut_short and _looks_western(head):
            reading.count("not UTF-8, so read as Windows-1252 (--encoding overrides)", times=0)
            return "cp1252"
    return "utf-8"


def _looks_western(data: bytes) -> bool:
    """Accents stand among plain letters; Chinese or Cyrillic make whole words of high bytes."""
    runs = len(_HIGH_RUN.findall(data))
    return 3 * len(_HIGH_WORD.findall(data)) < runs > 3 * len(_UTF8_SEQUENCE.findall(data))


def decode(chunks: Iterable[bytes], reading: Reading) -> Iterator[str]:
    """The encoding is judged from the first chunk. Line ends are kept as they are."""
    chunks = iter(chunks)
    head = next(chunks, b"")
    encoding = _encoding_of(head, reading)
    cause = (
        f"not valid {encoding.upper()}; name the file's encoding with --encoding "
        "(gb18030, cp1251, ...)"
    )
    decoder, line, is_first = codecs.getincrementaldecoder(encoding)("demoner"), 1, True
    for chunk in chain([head], chunks, [b""]):
        try:
            text = decoder.decode(chunk, final=not chunk)
        except UnicodeError:
            raise reading.error(f"line {line}", cause) from None
        if UNDECODED in text and reading.labelled:
            line += text.count("\n", 0, text.index(UNDECODED))
            raise reading.error(f"line {line}", cause)
        if UNDECODED in text:
            reading.undecoded_cause = cause  # The records before this one are still given.
        line += text.count("\n")
        yield text.removeprefix("\ufeff") if is_first else text
        is_first = is_first and not text


def split_lines(text: str) -> list[str]:
    """Only at CR and LF: `str.splitlines` would also split at marks that can be words."""
    return re.split("\r*\n" if "\n" in text else "\r", text)
