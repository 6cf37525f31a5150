"""Importing the strategies and templates that users write themselves."""

import importlib
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from demoner.errors import DemonerError, unknown_name


def own_function(kind: str, value: Any, built_in: Iterable[str]) -> Callable[..., Any]:
    """`value` is a function, or names one as `module:function`."""
    if callable(value):
        return value
    module, colon, attribute = str(value).partition(":")
    if not (colon and module and attribute):
        raise unknown_name(kind, value, built_in)
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)  # The `demoner` command does not look there by itself.
    try:
        function = getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError, TypeError) as error:
        raise DemonerError(f"cannot load the {kind} {value!r}: {error}") from None
    if not callable(function):
        raise DemonerError(f"the {kind} {value!r} is not a function")
    return function
