"""The built-in strategies, for the tagger and for prompts alike."""

from collections.abc import Sequence
from typing import Any

from demoner.corpus.sentence import Sentence, labels_of
from demoner.demonstrations.choices import Choice, custom_strategy
from demoner.demonstrations.mentions import popular, random_mentions
from demoner.demonstrations.partition import label_partitions, partitioned
from demoner.demonstrations.record import Demonstration, Strategy
from demoner.demonstrations.support import support_set
from demoner.settings import DemoSettings


def fixed_demonstrations(
    strategy: Choice, pool: Sequence[Sentence], settings: DemoSettings
) -> tuple[Demonstration, ...] | None:
    """What the strategy shows after every input; None if it chooses for each input."""
    if strategy == "none":
        return ()
    if strategy == "popular" and settings.demos is not None:
        return tuple(map(Demonstration, pool))  # The user chose these, so all are shown.
    if strategy in ("popular", "search", "noise"):
        return popular(pool)  # Where the search starts, and what gives the noise its length.
    if strategy not in ("kshot", "lsp"):
        return None
    support = tuple(map(Demonstration, support_set(pool, settings.shots, settings.seed)))
    if strategy == "kshot":
        return support
    ways = label_partitions(
        labels_of(pool), settings.proportion, settings.partitions, settings.seed
    )
    return partitioned(support, ways, keep_empty=settings.keep_empty_copies)


def strategy_by_input(
    strategy: Choice,
    pool: Sequence[Sentence],
    seed: int,
    retrieval_model: str | None,
    device: Any,
) -> Strategy:
    if callable(strategy):
        return custom_strategy(strategy, pool)
    if strategy == "random":
        return random_mentions(pool, seed)

    from demoner.demonstrations.retrieval import Retriever
    from demoner.workers import Workers

    return Retriever(
        strategy,
        retrieval_model,
        pool,
        Workers(device).device if isinstance(device, str) else device,
    )
