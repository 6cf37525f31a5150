"""One run of a grid: where its data comes from, and its settings."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field

from demoner.demonstrations.strategies import STRATEGIES, strategy_named
from demoner.demonstrations.strategies.base import Strategy
from demoner.demonstrations.templates import template_named
from demoner.experiments.outside import OutsideSettings
from demoner.icl.settings import METHODS, IclSettings, prompt_strategy
from demoner.settings import ReadSettings, Settings, resolve, validate
from demoner.settings.recipes import RECIPES
from demoner.settings.values import Count, Location
from demoner.training.checks import check_combination

# These settings change how a cell runs, but not its result.
_RUNNING = ("device", "threads", "concurrency", "timeout", "retries", "cache", "api_key_variable")
_NOT_IN_GRIDS = ("output", "overwrite", "resume", "folds", "log_with", "weak")
_PLACEHOLDER = re.compile(r"{(corpus|size|sample|seed)}")
_DEFAULT_SAMPLE = 42


class CellData(BaseModel):
    """A cell's sentences. Files are named from the corpus' folder."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    corpus: Location | None = None
    size: Count | Literal["all"] = "all"
    sample: Annotated[int, Field(ge=0)] | None = None
    train: Location | None = None
    dev: Location | None = None
    test: Location | None = None
    demos: Location | None = None
    unlabeled: Location | bool = False
    terms: Location | None = None
    test_limit: Annotated[int, Field(ge=0)] = 0
    paper_filter: bool = False


_DATA_KEYS = set(CellData.model_fields)
_PROMPT_DATA_KEYS = _DATA_KEYS - {"dev", "unlabeled", "terms"}
TAGGER_KEYS = (set(Settings.model_fields) - set(_NOT_IN_GRIDS)) | _DATA_KEYS
PROMPT_KEYS = set(IclSettings.model_fields) | _PROMPT_DATA_KEYS
OUTSIDE_KEYS = set(OutsideSettings.model_fields) | (_PROMPT_DATA_KEYS - {"demos"})
# What a grid may set, for each kind of cell.
KEYS = {"tagger": TAGGER_KEYS, "prompt": PROMPT_KEYS, "outside": OUTSIDE_KEYS}
READING_KEYS = tuple(ReadSettings.model_fields)

AnySettings = Settings | IclSettings | OutsideSettings


def kind_of(values: Mapping[str, Any]) -> str:
    if values.get("predictions"):
        return "outside"
    return "prompt" if values.get("llm") else "tagger"


def digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def spell(value: Any) -> str:
    """A setting's value as a report shows it."""
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{key}={spell(item)}" for key, item in value.items()) + "}"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


@dataclass(frozen=True)
class Cell:
    """`source` is the cell that trains this one's source model, if the grid has to."""

    data: CellData
    settings: AnySettings
    source: "Cell | None" = None

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "Cell":
        """Settings that cannot matter are dropped, so that equal runs are one cell."""
        keys = KEYS[kind_of(values)]
        given = {key: value for key, value in values.items() if key in keys and value is not None}
        data = validate(CellData, {key: given.pop(key) for key in _DATA_KEYS & set(given)})
        source = None
        if isinstance(given.get("source"), Mapping):
            inherited = {key: given.get(key) for key in ("encoder", "base", "device")}
            given["base"] = "none"  # The source takes the place of a base.
            source = cls.of({"strategy": "none", **inherited, **given.pop("source")})
        cell = cls(data, _settings_that_matter(given, data), source)
        used = {"sample": _sample_of(data), "dev": data.dev if cell.needs_dev else None}
        return replace(cell, data=data.model_copy(update=used))

    @property
    def kind(self) -> str:
        return kind_of(self.stored)

    @property
    def strategy(self) -> Strategy:
        return strategy_named(self.settings.strategy)

    @property
    def needs_dev(self) -> bool:
        settings = self.settings
        return isinstance(settings, Settings) and (self.strategy.is_searched or settings.keeps_best)

    @cached_property
    def stored(self) -> dict[str, Any]:
        """Every setting that a record keeps, as JSON."""
        values = self.settings.model_dump(exclude={*_RUNNING, *_NOT_IN_GRIDS})
        if values.get("base_url"):
            address = urlsplit(values["base_url"])  # The rest of an address may hold a key.
            values["base_url"] = address.netloc.rpartition("@")[2]
        if self.source:
            values["source"] = self.source.chosen
        return values | self.data.model_dump()

    @cached_property
    def chosen(self) -> dict[str, Any]:
        """The settings that differ from the recipe's, and the recipe if it is not the default.

        A base is always named, since it brings in labelled data that other systems do not see.
        """
        defaults = default_values(self.kind, self.stored.get("recipe"))
        defaults = defaults | {"recipe": "fast", "base": "none"}
        return {key: value for key, value in self.stored.items() if value != defaults[key]}

    @cached_property
    def deciding(self) -> dict[str, Any]:
        """The settings that matter to this cell. A record that has them all is its result."""
        unused = _unused_settings(self.settings, self.data)
        return {key: value for key, value in self.stored.items() if key not in unused}

    @property
    def name(self) -> str:
        return digest(self.chosen)[:16]

    def file_name(self, given: str) -> str:
        """`given`, with this cell's values for {corpus}, {size}, {sample} and {seed}."""
        return _PLACEHOLDER.sub(lambda match: spell(self.stored[match[1]]), given)

    def describe(self) -> str:
        first = ("corpus", "size", "sample", "seed", "llm", "method", "strategy", "template")
        shown = {key: self.stored[key] for key in first if self.stored.get(key) is not None}
        if not self.strategy.shows_anything:
            shown.pop("template", None)
        return " ".join(f"{key}={spell(value)}" for key, value in (shown | self.chosen).items())

    def check_possible(self) -> None:
        settings = self.settings
        if isinstance(settings, IclSettings):
            prompt_strategy(settings)
        elif isinstance(settings, Settings):
            inputs = self.data.model_dump(include={"demos", "unlabeled"})
            inputs["source"] = settings.source or self.source
            check_combination(settings.model_copy(update=inputs))


@cache
def default_values(kind: str, recipe: str | None) -> dict[str, Any]:
    """What `Cell.stored` holds where a grid says nothing. Only taggers have a recipe."""
    settings: AnySettings
    if kind == "outside":
        settings = OutsideSettings.model_construct(predictions="")
    elif kind == "prompt":
        settings = IclSettings()
    else:  # A stored record may name a recipe that no longer exists.
        settings = resolve(recipe=recipe if recipe in RECIPES else None)
    return settings.model_dump(exclude={*_RUNNING, *_NOT_IN_GRIDS}) | CellData().model_dump()


def neutral_values() -> dict[str, Any]:
    """For each setting that was added later, the value that works as things did before it."""
    neutral = {}
    for name, field in (Settings.model_fields | IclSettings.model_fields).items():
        facts = field.json_schema_extra
        if isinstance(facts, dict) and "neutral" in facts:
            neutral[name] = facts["neutral"]
    return neutral


def without_neutral(stored: dict[str, Any]) -> dict[str, Any]:
    """For a hash that stays the same when a setting is added."""
    neutral = neutral_values().items()
    return {key: value for key, value in stored.items() if (key, value) not in neutral}


def _sample_of(data: CellData) -> int | None:
    is_sampled = data.size != "all" or "{sample}" in (data.train or "")
    if not is_sampled:
        return None
    return _DEFAULT_SAMPLE if data.sample is None else data.sample


def _build(values: Mapping[str, Any]) -> AnySettings:
    if "predictions" in values:
        return validate(OutsideSettings, values)
    return validate(IclSettings, values) if "llm" in values else resolve(**values)


def _settings_that_matter(given: dict[str, Any], data: CellData) -> AnySettings:
    """The settings, with the strategy that `auto` picks, and the unused ones at their defaults."""
    settings = _build(given)
    if isinstance(settings, Settings):
        template_named(settings.template)  # A mistyped name is refused even where it is unused.
        strategy = strategy_named(settings.strategy)
        given = strategy.own_defaults | given
        if not resolve(**given).uses_base:
            given["base"] = "none"
        settings = resolve(**given)
        if picked := strategy.pick(settings.model_copy(update={"demos": data.demos})):
            given["strategy"] = picked[0]
            settings = _build(given)
    unused = _unused_settings(settings, data)
    return _build({key: value for key, value in given.items() if key not in unused})


def _unused_settings(settings: AnySettings, data: CellData) -> set[str]:
    """The settings that cannot change this cell's result."""
    strategy = strategy_named(settings.strategy)
    is_prompt = isinstance(settings, IclSettings)
    retypes = isinstance(settings, Settings) and settings.retype

    uses_base = isinstance(settings, Settings) and settings.uses_base

    unused = {key for one in (*STRATEGIES.values(), *METHODS.values()) for key in one.own_settings}
    unused -= set(strategy.own_settings)
    if isinstance(settings, IclSettings):
        unused -= set(settings.asking.own_settings)
    if not strategy.shows_anything:
        unused |= {"template", "label_tokens"}
        if not (is_prompt or retypes or uses_base):
            unused |= {"label_words", "label_style"}
    if isinstance(settings, Settings) and settings.source is not None and not retypes:
        unused.add("encoder")
    if not data.unlabeled:
        unused.add("rounds")
    return unused
