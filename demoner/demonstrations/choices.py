"""Strategies and templates by name, and users' own."""

import importlib
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from demoner.corpus.sentence import Sentence
from demoner.demonstrations.record import Demonstration, Strategy, Template
from demoner.demonstrations.templates import TEMPLATES
from demoner.errors import DemonerError, unknown_name

RETRIEVING = ("sbert", "bertscore")
STRATEGIES = ("none", "random", "popular", "search", *RETRIEVING, "kshot", "lsp", "noise")

Choice = str | Callable[..., Any]


def strategy_and_template(strategy: Any, template: Any) -> tuple[Choice, Template]:
    if strategy in RETRIEVING and template == "no-context":
        raise DemonerError(
            f"{strategy} retrieves a sentence, which the no-context template would leave out; "
            "use context, lexical or structure"
        )
    strategy = _name_or_function("strategy", strategy, STRATEGIES)
    template = _name_or_function("template", template, TEMPLATES)
    return strategy, TEMPLATES[template] if isinstance(template, str) else template


def _name_or_function(kind: str, value: Any, known: Iterable[str]) -> Choice:
    """A built-in's name as it is, or the function that `module:function` names."""
    names = list(known)
    if callable(value) or value in names:
        return value
    module, colon, attribute = str(value).partition(":")
    if not (colon and module and attribute):
        raise unknown_name(kind, value, names)
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)  # The `demoner` command does not look there by itself.
    try:
        function = getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError, TypeError) as error:
        raise DemonerError(f"cannot load the {kind} {value!r}: {error}") from None
    if not callable(function):
        raise DemonerError(f"the {kind} {value!r} is not a function")
    return function


def custom_strategy(function: Callable[..., Any], pool: Sequence[Sentence]) -> Strategy:
    """`function(sentence, pool)` chooses for one input, from a pool that lacks that input."""

    def choose(sentence: Sentence) -> tuple[Demonstration, ...]:
        chosen = function(sentence, [other for other in pool if other.words != sentence.words])
        demos = tuple(chosen) if isinstance(chosen, Iterable) else (chosen,)
        if not all(isinstance(demo, Demonstration) for demo in demos):
            raise DemonerError("a strategy must return a list of demoner.Demonstration")
        return demos

    return lambda sentences: [choose(sentence) for sentence in sentences]
