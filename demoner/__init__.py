"""Few-shot named-entity tagging with demonstrations. What `__all__` lists is public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from demoner.corpus.sentence import Entity, Sentence, Span
from demoner.demonstrations.record import Demonstration
from demoner.errors import DemonerError

if TYPE_CHECKING:
    from demoner.tagger.tagger import Tagger
    from demoner.training.run import train

__version__ = "0.1.0"
__all__ = ["DemonerError", "Demonstration", "Entity", "Sentence", "Span", "Tagger", "train"]

# These import torch, which takes seconds, so they load on first use.
_LAZY = {"Tagger": "demoner.tagger.tagger", "train": "demoner.training.run"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'demoner' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
