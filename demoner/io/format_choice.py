"""What a file format is, and choosing one for a file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from demoner.errors import unknown_name
from demoner.io.files import InputFile
from demoner.io.reading import Reading

Result = TypeVar("Result")


@dataclass(frozen=True)
class Format(Generic[Result]):
    """A file has this format if it has one of the `suffixes`, or starts with one of `magic`.

    `recognises` is for text formats that go by many names, and looks at the file's opening.
    """

    title: str
    read: Callable[[InputFile, Reading], Result]
    suffixes: tuple[str, ...] = ()
    magic: tuple[bytes, ...] = ()
    recognises: Callable[[InputFile, Reading], bool] | None = None


def choose_format(
    formats: Mapping[str, Format[Result]], default: str, file: InputFile, reading: Reading
) -> Format[Result]:
    """The format that --format names, or the first to claim the file by suffix, magic or text."""
    if name := reading.settings.format:
        if name not in formats:
            raise unknown_name("format", name, formats)
        return formats[name]
    for candidate in formats.values():
        if file.suffix in candidate.suffixes:
            return candidate
    for candidate in formats.values():
        if file.head.startswith(candidate.magic):
            return candidate
    for candidate in formats.values():
        if candidate.recognises and candidate.recognises(file, reading):
            return candidate
    return formats[default]
