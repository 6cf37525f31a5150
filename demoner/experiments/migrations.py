"""Bringing a stored record's settings up to date. The file itself is never rewritten.

A setting that has since been removed stays in the record, and is ignored when cells are matched.
"""

from collections.abc import Callable
from typing import Any

from demoner.experiments.cells import default_values, kind_of, neutral_values

Values = dict[str, Any]

# How a tagger trained before each of these became a setting. These values are history, so they
# are written out and do not follow any recipe.
_BEFORE_RECASING: Values = {
    "label_style": "data",
    "attention": "full",
    "demo_refresh": 0,
    "recase": False,
    "word_state": "first",
    "drop_layers": 0.0,
    "layer_decay": 1.0,
    "warmup": 0.0,
    "average": 0.0,
    "freeze_embeddings": False,
    "constrain_crf": False,
    "crf_start": "normal",
    "head_start": "random",
    "swap_mentions": 0.0,
    "embedding_noise": 0.0,
    "dropout": None,
    "margin": 0.0,
    "outside_bias": 0.0,
    "dev_limit": 0,
}
_BEFORE_THE_FACTORED_HEAD: Values = {"factor_head": False, "head_dropout": 0.0}


def add_settings_from_before_recasing(stored: Values) -> Values:
    is_early = kind_of(stored) == "tagger" and not stored.keys() & {"recase", "margin"}
    return _with_missing(stored, _BEFORE_RECASING) if is_early else stored


def add_settings_from_before_the_factored_head(stored: Values) -> Values:
    is_tagger = kind_of(stored) == "tagger"
    return _with_missing(stored, _BEFORE_THE_FACTORED_HEAD) if is_tagger else stored


def add_later_settings(stored: Values) -> Values:
    """Each takes the neutral value that its definition states, or else its default."""
    neutral = neutral_values()
    defaults = default_values(kind_of(stored), stored.get("recipe"))
    return _with_missing(stored, {key: neutral.get(key, value) for key, value in defaults.items()})


# The oldest first. Each leaves a record that does not need it as it is.
MIGRATIONS: tuple[Callable[[Values], Values], ...] = (
    add_settings_from_before_recasing,
    add_settings_from_before_the_factored_head,
    add_later_settings,
)


def migrated(stored: Values) -> Values:
    for migration in MIGRATIONS:
        stored = migration(stored)
    return stored


def _with_missing(stored: Values, values: Values) -> Values:
    return stored | {key: value for key, value in values.items() if key not in stored}
