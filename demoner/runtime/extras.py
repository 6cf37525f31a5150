"""Importing the libraries that only some users install."""

from importlib import import_module
from typing import Any

from demoner.errors import DemonerError


def require(purpose: str, library: str, extra: str) -> Any:
    try:
        return import_module(library)
    except ImportError:
        raise DemonerError(
            f"{purpose} needs {library}; in demoner's folder, run: pip install '.[{extra}]'"
        ) from None
