"""What one reading of one source knows, and what it has to report."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from demoner.errors import DemonerError
from demoner.runtime.reporting import notice
from demoner.settings import ReadSettings
from demoner.text.sentence import Sentence

MAX_RECORD_CHARACTERS = 10_000_000
MAX_NESTING = 100
MAX_TYPES = 300


# Stands in the text for bytes that could not be decoded, until their record is refused.
UNDECODED = "\udead\udead"


class RecordError(DemonerError):
    line: int | None = None


class NoLabelsError(RecordError):
    """The source is text, where labelled data was wanted."""


class BadRecord(Sentence):
    """Keeps the place of a record that was skipped. `extra` has its `error` and its `line`."""


@dataclass
class Reading:
    """Unless `labelled`, only the text is wanted, and no record is left out for its labels."""

    name: str
    settings: ReadSettings
    labelled: bool = True
    label_names: Sequence[str] | None = None
    role: str | None = None
    skip_bad: bool = False
    undecoded_cause: str = ""
    first_line: int = 1  # Of the block that is being read, where a file is streamed.
    shapes: dict[str, None] = field(default_factory=dict)
    # The places of entities that open with I- or E-, and the count of those that do not.
    loose_openings: list[str] = field(default_factory=list)
    proper_openings: int = 0
    _counts: Counter[str] = field(default_factory=Counter)
    _first_places: dict[str, str] = field(default_factory=dict)

    def at(self, place: str) -> str:
        return f"{self.name}, {place}" if place else self.name

    def error(self, place: str, cause: str, kind: type[RecordError] = RecordError) -> RecordError:
        error = kind(f"{self.at(place)}: {cause}")
        if number := re.match(r"(?:lines?|record) (\d+)", place):
            error.line = int(number[1])
        return error

    def skipped(self, error: RecordError) -> BadRecord:
        if not self.skip_bad:
            raise error
        self.count("bad records skipped", f"line {error.line}" if error.line else "")
        return BadRecord("", (), extra={"error": str(error), "line": error.line})

    def attempt(self, place: str, read: Callable[..., Any], *arguments: Any) -> Any:
        """What `read` makes of one record, or a `BadRecord` if bad ones are to be skipped."""
        try:
            found = read(*arguments)
            if (
                self.undecoded_cause
                and found
                and ascii(UNDECODED)[1:-1] in ascii([found.text, found.extra])
            ):
                raise self.error(place, self.undecoded_cause)
            return found
        except RecordError as error:
            return self.skipped(error)

    def count(self, what: str, place: str = "", times: int = 1) -> None:
        self._counts[what] += times
        self._first_places.setdefault(what, place)

    def check_size(self, place: str, characters: int) -> None:
        if characters > MAX_RECORD_CHARACTERS:
            raise self.error(
                place,
                f"a record may hold {MAX_RECORD_CHARACTERS:,} characters at most; "
                "split this one into several",
            )

    def report(self) -> None:
        """One line for everything that was trimmed, repaired or left out."""
        # Where most entities open with I-, the scheme is IOB1 and nothing needed repair.
        if 0 < len(self.loose_openings) <= self.proper_openings:
            loose = self.loose_openings
            self.count("entities repaired that lacked their B- tag", loose[0], len(loose))
        items = []
        for what, times in self._counts.items():
            place = self._first_places[what]
            where = f" ({'first at ' if times > 1 else ''}{place})" if place else ""
            items.append(f"{what}: {times:,}{where}" if times else what)
        if items:
            notice(f"{self.name}: {'; '.join(items)}")


def quoted(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 60 else text[:57] + "..."
