"""A file or standard input, read once from start to end, as bytes or as text."""

import codecs
import gzip
import re
import sys
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import chardet

from demoner.io.reading import Reading

CHUNK_BYTES = 1 << 16

# In a streamed file this stands for bytes that could not be decoded, so that only the record
# which holds them is refused.
UNDECODED = "\udead\udead"

_OPENING_CHARACTERS = 200_000
_LEAST_CONFIDENCE = 0.001
_GZIP_MAGIC = b"\x1f\x8b"
_JSON_LIST = re.compile(r'\s*\[\s*["\[{]')

codecs.register_error("demoner", lambda error: (UNDECODED, getattr(error, "end", 0)))


class Block(NamedTuple):
    """Whole lines of a file, and the number of the first."""

    first_line: int
    text: str


class InputFile:
    """An open file. `head` is its first bytes, and `suffix` its name's ending before any .gz.

    A format is chosen from `suffix`, `head` and `opening`. Its reader then takes one of
    `content`, `text` and `blocks`.
    """

    def __init__(
        self, path: Path, stream: Any, reading: Reading, *, streamed: bool, skip_bad: bool
    ) -> None:
        self.path = path
        self.suffix = Path(path.name.lower().removesuffix(".gz")).suffix
        self.has_undecoded = False
        self._reading = reading
        self._streamed = streamed
        self._skip_bad = skip_bad
        self._chunks: Iterator[bytes] = iter(lambda: stream.read1(CHUNK_BYTES), b"")
        # A file that is not streamed is all head, so that all of it decides its encoding.
        self.head: bytes = next(self._chunks, b"") if streamed else stream.read()
        self._unread = self._whole_lines(self._decoded())
        self._seen: deque[Block] = deque()

    def content(self) -> bytes:
        return b"".join([self.head, *self._chunks])

    def text(self) -> str:
        """All the text. Line ends are kept as they are."""
        return "".join(block.text for block in self.look_ahead())

    def blocks(self) -> Iterator[Block]:
        """The text as it arrives. Nothing of it is kept."""
        while self._seen:
            yield self._seen.popleft()
        yield from self._unread

    def look_ahead(self) -> Iterator[Block]:
        """The text as it arrives. All that is taken is kept for `blocks`."""
        yield from list(self._seen)
        for block in self._unread:
            self._seen.append(block)
            yield block

    @cached_property
    def opening(self) -> str:
        """The start of the text: what has arrived by the first line that is not blank."""
        text = ""
        for block in self.look_ahead():
            text += block.text
            if block.text.strip():
                break
        return text[:_OPENING_CHARACTERS]

    @cached_property
    def encoding(self) -> str:
        if self._reading.settings.encoding:
            return self._reading.settings.encoding
        era = chardet.EncodingEra.MODERN_WEB
        found = chardet.detect(self.head, encoding_era=era, max_bytes=len(self.head) + 1)
        if not found["encoding"] and found["mime_type"] != "application/octet-stream":
            cause = f"not a text file ({found['mime_type']}); unpack it, or save as text"
            raise self._reading.error("", cause)
        name = codecs.lookup(found["encoding"] or "ascii").name
        if name == "ascii" or found["confidence"] < _LEAST_CONFIDENCE:
            return "utf-8"
        if not name.startswith("utf"):
            self._reading.note(f"not UTF-8, so read as {name} (--encoding overrides)")
        return name

    @property
    def decoding_fault(self) -> str:
        name = self.encoding.upper()
        return (
            f"not valid {name}; if it is a damaged character, such as half an emoji, mend that "
            "line, or else name the encoding with --encoding"
        )

    def _decoded(self) -> Iterator[str]:
        reading = self._reading
        if self.head.startswith(_GZIP_MAGIC):
            raise reading.error("", "not a text file (gzip); unpack it, or end its name in .gz")
        decoder = _decoder(self.encoding, reading)
        line = 1
        for index, chunk in enumerate(chain([self.head], self._chunks, [b""])):
            try:
                text = decoder.decode(chunk, final=not chunk)
            except UnicodeError:
                raise reading.error(f"line {line}", self.decoding_fault) from None
            if index == 0:
                text = text.removeprefix("\ufeff")
                self._refuse("\0", text, "not a text file (it holds NUL bytes)")
            if not self._streamed:
                self._refuse(UNDECODED, text, self.decoding_fault)
            elif UNDECODED in text:
                self.has_undecoded = True
            line += text.count("\n")
            yield text

    def _refuse(self, mark: str, head: str, cause: str) -> None:
        if mark in head:
            line = head.count("\n", 0, head.index(mark)) + 1
            raise self._reading.error(f"line {line}", cause)

    def _whole_lines(self, pieces: Iterator[str]) -> Iterator[Block]:
        line = 1
        unfinished: list[str] = []
        unfinished_size = 0
        for piece in pieces:
            finished, newline, rest = piece.rpartition("\n")
            if newline:
                yield Block(line, "".join([*unfinished, finished, newline]))
                line += piece.count("\n")
                unfinished = []
                unfinished_size = 0
            if not rest:
                continue
            unfinished.append(rest)
            unfinished_size += len(rest)
            # One line may hold a whole JSON list, and a line to be skipped must be read past.
            if not (_JSON_LIST.match(unfinished[0]) or self._skip_bad):
                self._reading.check_size(f"line {line}", unfinished_size)
        if unfinished:
            yield Block(line, "".join(unfinished))


def _decoder(encoding: str, reading: Reading) -> codecs.IncrementalDecoder:
    try:
        "".encode(encoding)  # Refuses codecs such as base64, which are not for text.
        return codecs.getincrementaldecoder(encoding)("demoner")
    except (LookupError, TypeError, ValueError):
        raise reading.error("", f"unknown encoding {encoding!r}") from None


@contextmanager
def open_file(
    name: str | Path, reading: Reading, *, streamed: bool = False, skip_bad: bool = False
) -> Iterator[InputFile]:
    """Open a file, a gzipped file, or standard input for "-"."""
    path = Path(name)
    try:
        if name == "-":
            yield InputFile(path, sys.stdin.buffer, reading, streamed=streamed, skip_bad=skip_bad)
            return
        opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
        with opener(path, "rb") as stream:
            yield InputFile(path, stream, reading, streamed=streamed, skip_bad=skip_bad)
    except (OSError, EOFError, zlib.error) as error:  # The last two are gzip's.
        cause = getattr(error, "strerror", None) or str(error)
        raise reading.error("", cause.lower()) from None


def read_text(path: Path, reading: Reading) -> str:
    with open_file(path, reading) as file:
        return file.text()


def split_lines(text: str) -> list[str]:
    """Split only at CR and LF. `str.splitlines` also splits at marks that can be words."""
    return re.split("\r*\n" if "\n" in text else "\r", text)


def filled_lines(text: str) -> Iterator[tuple[str, str]]:
    """The place and the text of each line that is not blank."""
    for number, line in enumerate(split_lines(text), 1):
        if line.strip():
            yield f"line {number}", line
