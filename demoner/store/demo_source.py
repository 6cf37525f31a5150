"""Making a stored tagger's demonstrations ready to be shown again."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from demoner.demonstrations.strategies import STRATEGIES, strategy_named
from demoner.demonstrations.strategies.base import PerInputStrategy
from demoner.demonstrations.templates import TEMPLATES, template_named
from demoner.errors import DemonerError
from demoner.model.demo_source import DemoSource, PerInputSource, Renderer
from demoner.model.network import Network
from demoner.settings import Settings
from demoner.store.demonstrations import FixedDemonstration
from demoner.store.manifest import Manifest, damaged


def restore_demo_source(
    path: Path, manifest: Manifest, network: Network, own_strategy: Any, own_template: Any
) -> DemoSource:
    stored = manifest.demonstrations
    if isinstance(stored, FixedDemonstration):
        return stored.source()
    on_this_device: dict[str, Any] = manifest.settings | {"device": str(network.encoder.device)}
    settings = Settings.model_construct(**on_this_device)
    strategy = strategy_named(
        _built_in_or_given("strategy", settings.strategy, STRATEGIES, own_strategy, path)
    )
    if not isinstance(strategy, PerInputStrategy):
        raise damaged(path, f"the strategy {settings.strategy} chooses from no pool")
    template = template_named(
        _built_in_or_given("template", settings.template, TEMPLATES, own_template, path)
    )
    whole_labels = settings.label_tokens == "vocabulary"
    # The names come in the labels' order, even if the manifest's keys have been sorted.
    known = stored.label_words
    names = {label: known[label] for label in manifest.labels if label in known}
    render = Renderer(
        template, names, whole_labels, network.subwords, network.layout, stored.names_first
    )
    pool = stored.sentences()
    return PerInputSource(strategy, strategy.restore(pool, settings, path), pool, render)


def _built_in_or_given(
    kind: str, stored: Any, built_in: Collection[str], given: Any, path: Path
) -> Any:
    """We never import a function just because a folder names it, since that would run its code."""
    if stored in built_in:
        return stored
    if given is None:
        raise DemonerError(
            f"{path} was trained with its own {kind}, {stored}; a model folder holds no code, "
            f"so pass it again (--{kind} MODULE:FUNCTION, or {kind}= in Python)"
        )
    return given
