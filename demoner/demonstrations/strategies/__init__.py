"""The table of strategies. `--help`, the validation and the manual all read it."""

from typing import Any

from demoner.demonstrations.own_functions import own_function
from demoner.demonstrations.strategies import (
    auto,
    nearest,
    own,
    popular,
    random_mentions,
    related,
    support_sets,
)
from demoner.demonstrations.strategies.base import FixedStrategy, PerInputStrategy, Strategy
from demoner.errors import DemonerError

STRATEGIES: dict[str, FixedStrategy | PerInputStrategy] = {
    "auto": auto.Auto(),
    "none": popular.Nothing(),
    "popular": popular.Popular(),
    "random": random_mentions.RandomMentions(),
    "search": popular.Search(),
    "sbert": nearest.Sbert(),
    "bertscore": nearest.BertScore(),
    "related": related.Related(),
    "unrelated": related.Unrelated(),
    "kshot": support_sets.KShot(),
    "lsp": support_sets.LabelSubsetPartition(),
    "noise": popular.Noise(),
}


def strategy_named(name: Any, template: Any = None) -> FixedStrategy | PerInputStrategy:
    """`name` is in the table, or is a function or its `module:function`."""
    if callable(name) or name not in STRATEGIES:
        return own.OwnStrategy(own_function("strategy", name, STRATEGIES))
    if template in STRATEGIES[name].refused_templates:
        raise DemonerError(
            f"{name} retrieves a sentence, which the {template} template would leave out; "
            "use context, lexical or structure"
        )
    return STRATEGIES[name]


def stored_strategy(name: str) -> Strategy:
    """The facts about a strategy that a stored file names. This never imports the user's code."""
    return STRATEGIES.get(name) or Strategy()
