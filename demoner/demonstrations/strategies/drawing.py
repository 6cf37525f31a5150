"""Random choices that repeat for the same input, in every process and Python version."""

import random
from collections.abc import Sequence
from typing import TypeVar

Item = TypeVar("Item")


def generator_for(seed: int, text: str) -> random.Random:
    return random.Random(f"{seed} {text}".encode(errors="replace"))


def draw(items: Sequence[Item], generator: random.Random) -> Item:
    """`generator.choice` would do, but only `random()` is promised to repeat across versions."""
    return items[int(generator.random() * len(items))]
