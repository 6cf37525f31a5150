"""The one exception that stands for a user's mistake."""

from collections.abc import Iterable
from difflib import get_close_matches


class DemonerError(ValueError):
    """Bad input or settings. The command line prints the message and exits with 2."""


def unknown_name(kind: str, name: object, valid: Iterable[str]) -> DemonerError:
    """An error for a mistyped name, with the nearest valid one."""
    names = list(valid)
    message = f"unknown {kind} {name!r}"
    if nearest := get_close_matches(str(name), names, n=1):
        message += f" (did you mean {nearest[0]!r}?)"
    if len(names) <= 12:
        message += f"; choose from {', '.join(names)}"
    return DemonerError(message)


def first_line(error: BaseException) -> str:
    """A library's exception, short enough to quote as a cause."""
    lines = str(error).strip().splitlines()
    return lines[0][:200] if lines else type(error).__name__
