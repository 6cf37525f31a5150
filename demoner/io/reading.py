"""The state of reading one source: its settings, its errors and what it has to report."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, TypeGuard

from demoner.errors import DemonerError
from demoner.runtime.reporting import notice
from demoner.settings import ReadSettings
from demoner.text.sentence import Sentence

RECORD_SIZE_LIMIT = 10_000_000  # In characters. A record must be shorter.

_LINE_NUMBER = re.compile(r"(?:lines?|record) (\d+)")


class RecordError(DemonerError):
    """A fault at one place of a source. `line` is the number of its line or record."""

    line: int | None = None


class NoLabelsError(RecordError):
    """The source is text, where labelled data was wanted."""


class Reading:
    """One source while it is read.

    A `place` is where something stands in the source, such as "line 3", or "" for all of it.
    `role` is what the data is for: train, dev, test, weak or predictions.
    """

    def __init__(self, name: str, settings: ReadSettings, role: str | None = None) -> None:
        self.name = name
        self.settings = settings
        self.role = role
        self.label_names: Sequence[str] | None = None
        if settings.label_names:
            self.label_names = [str(label) for label in settings.label_names]
        self.read_as: list[str] = []
        # The places of entities that open with I- or E-, and the count of those that do not.
        self.loose_openings: list[str] = []
        self.proper_openings = 0
        self._counts: Counter[str] = Counter()
        self._first_places: dict[str, str] = {}

    @classmethod
    def of(cls, source: Any, settings: ReadSettings | None, role: str | None = None) -> "Reading":
        """A reading that is named after a path or, for records in memory, after their role."""
        if not is_path(source):
            name = f"the {role or 'given'} data"
        elif os.fspath(source) == "-":
            name = "standard input"
        else:
            name = os.fspath(source)
        return cls(name, settings or ReadSettings(), role)

    @property
    def columns(self) -> Sequence[str | int]:
        """What --columns names: the words or text, the gold, and the sentence's id."""
        return self.settings.columns or ()

    def place_of(self, sentence: Sentence) -> str:
        return sentence.origin.removeprefix(self.name).removeprefix(", ")

    def at(self, place: str) -> str:
        return f"{self.name}, {place}" if place else self.name

    def error(self, place: str, cause: str, kind: type[RecordError] = RecordError) -> RecordError:
        error = kind(f"{self.at(place)}: {cause}")
        if number := _LINE_NUMBER.match(place):
            error.line = int(number[1])
        return error

    def check_size(self, place: str, characters: int) -> None:
        if characters >= RECORD_SIZE_LIMIT:
            raise self.error(
                place,
                f"a record must be shorter than {RECORD_SIZE_LIMIT:,} characters; "
                "split this one into several",
            )

    def found(self, layout: str) -> None:
        """Remember a format or a shape of record that the source turned out to have."""
        if layout not in self.read_as:
            self.read_as.append(layout)

    def count(self, what: str, place: str = "", times: int = 1) -> None:
        """Count something that was trimmed, repaired or left out, for the report."""
        self._counts[what] += times
        self._first_places.setdefault(what, place)

    def note(self, remark: str) -> None:
        """Add a remark without a count to the report."""
        self.count(remark, times=0)

    def report(self) -> None:
        """Give one notice for all the counts and remarks."""
        items = []
        for what, times in self._counts.items():
            place = self._first_places[what]
            if not times:
                items.append(what)
            elif not place:
                items.append(f"{what}: {times:,}")
            elif times == 1:
                items.append(f"{what}: 1 ({place})")
            else:
                items.append(f"{what}: {times:,} (first at {place})")
        if items:
            notice(f"{self.name}: {'; '.join(items)}")


def is_path(source: Any) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(source, str | os.PathLike)


def quoted(value: object) -> str:
    """A value as a message shows it, cut short if it is long."""
    text = repr(value)
    return text if len(text) <= 60 else text[:57] + "..."
