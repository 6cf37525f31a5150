"""What one reading of one source knows, and what it has to report."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from demoner.errors import DemonerError
from demoner.reporting import notice
from demoner.settings import ReadSettings

MAX_RECORD_CHARACTERS = 10_000_000
MAX_NESTING = 100
MAX_TYPES = 300


@dataclass
class Reading:
    """Unless `labelled`, only the text is wanted, and no record is left out for its labels."""

    name: str
    settings: ReadSettings
    labelled: bool = True
    label_names: Sequence[str] | None = None
    # The places of entities that open with I- or E-, and the count of those that do not.
    loose_openings: list[str] = field(default_factory=list)
    proper_openings: int = 0
    _counts: Counter[str] = field(default_factory=Counter)
    _first_places: dict[str, str] = field(default_factory=dict)

    def at(self, place: str) -> str:
        return f"{self.name}, {place}" if place else self.name

    def error(self, place: str, cause: str) -> DemonerError:
        return DemonerError(f"{self.at(place)}: {cause}")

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
