"""A text and its entities as a file gives them, before anything is checked."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from demoner.text.sentence import Offsets


@dataclass(frozen=True)
class Annotation:
    """`mention` is the file's own copy of the entity's text, if it has one."""

    start: int
    end: int
    label: str
    mention: str | None = None
    place: str = ""


@dataclass
class Draft:
    """`words` is None where the file gives none. Offsets count one of `units`, or characters."""

    text: str
    place: str
    annotations: list[Annotation] = field(default_factory=list)
    words: Sequence[Offsets] | None = None
    units: tuple[str, ...] = ()
    extra: dict[str, Any] = field(default_factory=dict)
