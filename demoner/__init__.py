"""Few-shot named-entity tagging with demonstrations. What `__all__` lists is public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from demoner.demonstrations.record import Demonstration
from demoner.errors import DemonerError
from demoner.text.sentence import Entity, Sentence, Span

if TYPE_CHECKING:
    from demoner.api.llm import LLMTagger
    from demoner.api.tagger import Tagger, distill, train

__version__ = "0.1.0"
__all__ = [
    "DemonerError",
    "Demonstration",
    "Entity",
    "LLMTagger",
    "Sentence",
    "Span",
    "Tagger",
    "distill",
    "train",
]


def __getattr__(name: str) -> Any:
    # The taggers load on first use, since importing torch takes seconds.
    if name not in __all__:
        raise AttributeError(f"module 'demoner' has no attribute {name!r}")
    module = "demoner.api.llm" if name == "LLMTagger" else "demoner.api.tagger"
    return getattr(import_module(module), name)
