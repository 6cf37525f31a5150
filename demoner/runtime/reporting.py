"""Notices and progress bars. Both go to standard error, from the first process only."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tqdm.auto import tqdm

from demoner.runtime.escaping import printable

logger = logging.getLogger("demoner")


def is_first_process() -> bool:
    return os.environ.get("RANK", "0") == "0"


def plural(count: int, noun: str) -> str:
    if count != 1:
        noun = noun[:-1] + "ies" if noun.endswith("y") else noun + "s"
    return f"{count:,} {noun}"


def notice(message: str) -> None:
    if is_first_process():
        logger.warning(printable(message))


@contextmanager
def quiet() -> Iterator[None]:
    """No notices or progress bars, for work that is not the user's own."""
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)


def progress(title: str | None, total: int | None, unit: str, done: int = 0) -> Any:
    """A bar with the time left. It stays silent without a title."""
    silent = title is None or not is_first_process() or not logger.isEnabledFor(logging.WARNING)
    return tqdm(
        desc=title,
        total=total,
        initial=done,
        unit=unit,
        disable=silent,
        mininterval=0.2 if sys.stderr.isatty() else 10,
        smoothing=0.05,
    )
