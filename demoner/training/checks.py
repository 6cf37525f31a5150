"""Refusing settings and data that cannot be trained on, before any model is loaded."""

import math
from collections import Counter
from collections.abc import Sequence

from demoner.demonstrations.mentions import top_mentions
from demoner.demonstrations.strategies import strategy_named
from demoner.demonstrations.templates import template_named
from demoner.errors import DemonerError
from demoner.runtime.reporting import notice, plural
from demoner.settings import Settings
from demoner.text.labels import every_label
from demoner.text.sentence import Sentence, labels_of

FEWEST_MENTIONS = 5


def check_combination(settings: Settings) -> None:
    if settings.uses_base and (settings.source or settings.recipe == "paper"):
        raise DemonerError("--base cannot go with --source or --recipe paper; leave one out")
    if settings.epochs == 0 and not settings.uses_base:
        raise DemonerError("--epochs 0 needs a base, since no other tagger can do without training")
    strategy = strategy_named(settings.strategy, settings.template)
    template_named(settings.template)
    if strategy.draws_on_raw_text and not settings.unlabeled:
        raise DemonerError(f"--strategy {settings.strategy} needs raw text; give --unlabeled FILE")
    if settings.folds and settings.weak is not None and settings.train is None:
        raise DemonerError("--folds needs --train, since weak labels give no true score")
    if settings.transfer == "full" and settings.source is None:
        raise DemonerError("--transfer full needs --source")
    if settings.demos is not None and (strategy.draws_on_raw_text or not strategy.shows_anything):
        raise DemonerError(f"--demos has no use with --strategy {settings.strategy}")


def warn_of_rare_types(sentences: Sequence[Sentence]) -> None:
    counts = Counter(every_label(sentences))
    rare = [f"{label} ({count})" for label, count in counts.items() if count < FEWEST_MENTIONS]
    if rare:
        notice(f"warning: under {FEWEST_MENTIONS} training mentions of {', '.join(rare)}")


def check_weak_types(weak: Sequence[Sentence], labels: Sequence[str]) -> None:
    if unknown := _first_unknown_type(weak, labels):
        origin, label = unknown
        raise DemonerError(
            f"{origin}: the training data has no type {label}; "
            f"leave it out with --label-map {label}=O"
        )


def check_demos(demos: Sequence[Sentence], labels: Sequence[str], settings: Settings) -> None:
    if settings.demos is None:
        return
    if unknown := _first_unknown_type(demos, labels):
        origin, label = unknown
        raise DemonerError(f"{origin}: the training data has no type {label}")
    shown = labels_of(demos)
    if not shown:
        raise DemonerError(f"{settings.as_json()['demos']}: the demonstrations have no entities")
    if unshown := [label for label in labels if label not in shown]:
        notice(f"warning: the demonstrations show no {', '.join(unshown)}")


def _first_unknown_type(
    sentences: Sequence[Sentence], labels: Sequence[str]
) -> tuple[str, str] | None:
    """Where the first type outside `labels` stands, and that type."""
    for sentence in sentences:
        for span in sentence.spans:
            if span.label not in labels:
                return sentence.origin, span.label
    return None


def check_folds(train: Sequence[Sentence], settings: Settings) -> None:
    distinct = len({sentence.key for sentence in train})
    if settings.folds and settings.folds > distinct:
        sentences = plural(distinct, "different training sentence")
        raise DemonerError(f"{settings.folds} folds cannot be made of {sentences}")


def check_pool(pool: Sequence[Sentence], settings: Settings) -> None:
    """`pool` has the labelled sentences that the strategy may show."""
    strategy = strategy_named(settings.strategy)
    strategy.check(pool, settings)
    if not (strategy.is_searched and settings.is_exhaustive):
        return
    count = math.prod(len(options) for options in top_mentions(pool, settings.top_k))
    if count > settings.max_combinations:
        raise DemonerError(
            f"an exhaustive search would train {count:,} combinations, past the limit of "
            f"{settings.max_combinations}; use --search fast, or raise --max-combinations"
        )
    notice(f"exhaustive search: {plural(count, 'combination')}, with a training for each")
