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
from demoner.training.data import check_combination

# These settings change how a cell runs, but not its result.
_RUNNING = ("device", "threads", "concurrency", "timeout", "retries", "cache", "api_key_variable")
_NOT_IN_GRIDS = ("output", "overwrite", "resume", "folds", "log_with", "weak")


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


_PLACE = set(CellData.model_fields)
TAGGER_KEYS = set(Settings.model_fields) - set(_NOT_IN_GRIDS) | _PLACE
PROMPT_KEYS = set(IclSettings.model_fields) | _PLACE - {"dev", "unlabeled", "terms"}
OUTSIDE_KEYS = set(OutsideSettings.model_fields) | PROMPT_KEYS & _PLACE - {"demos"}
KEYS = {"tagger": TAGGER_KEYS, "prompt": PROMPT_KEYS, "outside": OUTSIDE_KEYS}
READING_KEYS = tuple(ReadSettings.model_fields)


AnySettings = Settings | IclSettings | OutsideSettings


def kind_of(values: Mapping[str, Any]) -> str:
    return "outside" if values.get("predictions") else "prompt" if values.get("llm") else "tagger"


def digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Cell:
    """`source` is the cell that trains this one's source model, if the grid has to."""

    place: CellData
    settings: AnySettings
    source: "Cell | None" = None

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "Cell":
        """Settings that cannot matter are dropped, so that equal runs are one cell."""
        keys = KEYS[kind_of(values)]
        own = {key: value for key, value in values.items() if key in keys and value is not None}
        place = validate(CellData, {key: own.pop(key) for key in _PLACE & set(own)})
        source = None
        if isinstance(own.get("source"), Mapping):
            inherited = {
                "strategy": "none",
                "encoder": own.get("encoder"),
                "device": own.get("device"),
            }
            source = cls.of(inherited | dict(own.pop("source")))
        given = _build(own)
        if isinstance(given, Settings):
            own = strategy_named(given.strategy).own_defaults | own
            known = given.model_copy(update={"demos": place.demos})
            if picked := strategy_named(given.strategy).pick(known):
                given = _build(own := own | {"strategy": picked[0]})
        template_named(getattr(given, "template", "context"))
        idle = _idle(given, place)
        settings = _build({key: value for key, value in own.items() if key not in idle})
        is_sampled = place.size != "all" or "{sample}" in (place.train or "")
        sample = None if not is_sampled else 42 if place.sample is None else place.sample
        cell = cls(place.model_copy(update={"sample": sample}), settings, source)
        if not cell.needs_dev:
            cell = replace(cell, place=cell.place.model_copy(update={"dev": None}))
        return cell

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
        """Every setting that decides the result, as JSON."""
        values = self.settings.model_dump(exclude={*_RUNNING, *_NOT_IN_GRIDS})
        if values.get("base_url"):
            address = urlsplit(values["base_url"])  # The rest of an address may hold a key.
            values["base_url"] = address.netloc.rpartition("@")[2]
        if self.source:
            values["source"] = self.source.chosen
        return values | self.place.model_dump()

    @cached_property
    def chosen(self) -> dict[str, Any]:
        """The settings that differ from the recipe's."""
        defaults = _defaults(self.kind, self.stored.get("recipe")) | {"recipe": "fast"}
        return {key: value for key, value in self.stored.items() if value != defaults[key]}

    @cached_property
    def deciding(self) -> dict[str, Any]:
        """The settings that matter to this cell. A record that has them all is its result."""
        idle = _idle(self.settings, self.place)
        return {key: value for key, value in self.stored.items() if key not in idle}

    @property
    def name(self) -> str:
        return digest(self.chosen)[:16]

    def file_name(self, given: str) -> str:
        """`given`, with this cell's values for {corpus}, {size}, {sample} and {seed}."""
        return re.sub(r"{(corpus|size|sample|seed)}", lambda key: spell(self.stored[key[1]]), given)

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
            elsewhere = self.place.model_dump(include={"demos", "unlabeled"})
            elsewhere["source"] = settings.source or self.source
            check_combination(settings.model_copy(update=elsewhere))


def spell(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{key}={spell(item)}" for key, item in value.items()) + "}"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _build(values: Mapping[str, Any]) -> AnySettings:
    if "predictions" in values:
        return validate(OutsideSettings, values)
    return validate(IclSettings, values) if "llm" in values else resolve(**values)


@cache
def _defaults(kind: str, recipe: str | None) -> dict[str, Any]:
    """Only taggers have a recipe."""
    usual: AnySettings = resolve(recipe=recipe) if recipe else IclSettings()
    if kind == "outside":
        usual = OutsideSettings.model_construct(predictions="")
    return usual.model_dump(exclude={*_RUNNING, *_NOT_IN_GRIDS}) | CellData().model_dump()


def _neutral_values() -> dict[str, Any]:
    fields = Settings.model_fields | IclSettings.model_fields
    facts: dict[str, Any] = {name: field.json_schema_extra for name, field in fields.items()}
    return {name: known["neutral"] for name, known in facts.items() if "neutral" in known}


def completed(stored: dict[str, Any]) -> dict[str, Any]:
    """A record's settings, with those that were added since at their neutral values."""
    defaults, neutral = _defaults(kind_of(stored), stored.get("recipe")), _neutral_values()
    if not stored.keys() & {"recase", "margin"}:  # Early records had neither of these parts.
        neutral = RECIPES["paper"] | neutral
    return stored | {k: neutral.get(k, usual) for k, usual in defaults.items() if k not in stored}


def without_neutral(stored: dict[str, Any]) -> dict[str, Any]:
    """For a hash that stays the same when a setting is added."""
    neutral = _neutral_values().items()
    return {key: value for key, value in stored.items() if (key, value) not in neutral}


def _idle(settings: AnySettings, place: CellData) -> set[str]:
    """The settings that cannot change this cell's result."""
    strategy, method = strategy_named(settings.strategy), getattr(settings, "asking", None)
    idle = {key for one in (*STRATEGIES.values(), *METHODS.values()) for key in one.own_settings}
    idle -= {*strategy.own_settings, *(method.own_settings if method else ())}
    retypes = getattr(settings, "retype", False)
    is_used = {
        ("template", "label_tokens"): strategy.shows_anything,
        ("label_words", "label_style"): strategy.shows_anything or method or retypes,
        ("encoder",): getattr(settings, "source", None) is None or retypes,
        ("rounds",): place.unlabeled,
    }
    return idle | {key for keys, used in is_used.items() if not used for key in keys}
