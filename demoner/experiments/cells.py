"""One run of a grid: where its data comes from, and its settings."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field

from demoner.demonstrations.choices import RETRIEVING, strategy_and_template
from demoner.icl.settings import IclSettings, prompt_strategy
from demoner.settings import Count, Location, ReadSettings, Settings, resolve, validate
from demoner.training.data import check_combination

# They change how a cell runs, but not what it finds.
_RUNNING = ("device", "threads", "concurrency", "timeout", "retries", "cache", "api_key_variable")
_NOT_IN_GRIDS = ("output", "overwrite", "resume", "folds", "log_with")


class Place(BaseModel):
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
    test_limit: Annotated[int, Field(ge=0)] = 0
    paper_filter: bool = False


_PLACE = set(Place.model_fields)
TAGGER_KEYS = set(Settings.model_fields) - set(_NOT_IN_GRIDS) | _PLACE
PROMPT_KEYS = set(IclSettings.model_fields) | _PLACE - {"dev", "unlabeled"}
READING_KEYS = tuple(ReadSettings.model_fields)


def digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Cell:
    """`source` is the cell that trains this one's source model, if the grid has to."""

    place: Place
    settings: Settings | IclSettings
    source: "Cell | None" = None

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "Cell":
        """Settings that cannot matter are dropped, so that equal runs are one cell."""
        keys = PROMPT_KEYS if values.get("llm") else TAGGER_KEYS
        own = {key: value for key, value in values.items() if key in keys and value is not None}
        place = validate(Place, {key: own.pop(key) for key in _PLACE & set(own)})
        source = None
        if isinstance(own.get("source"), Mapping):
            inherited = {
                "strategy": "none",
                "encoder": own.get("encoder"),
                "device": own.get("device"),
            }
            source = cls.of(inherited | dict(own.pop("source")))
        given = _build(own)
        strategy_and_template(given.strategy, "context")
        strategy_and_template("none", getattr(given, "template", "context"))
        idle = _idle(given, place)
        settings = _build({key: value for key, value in own.items() if key not in idle})
        sample = None if place.size == "all" else 42 if place.sample is None else place.sample
        cell = cls(place.model_copy(update={"sample": sample}), settings, source)
        if not cell.needs_dev:
            cell = replace(cell, place=cell.place.model_copy(update={"dev": None}))
        return cell

    @property
    def kind(self) -> str:
        return "tagger" if isinstance(self.settings, Settings) else "prompt"

    @property
    def needs_dev(self) -> bool:
        settings = self.settings
        return isinstance(settings, Settings) and (
            settings.strategy == "search" or settings.keep == "best"
        )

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
        recipe = getattr(self.settings, "recipe", None)
        usual = resolve(recipe=recipe) if recipe else IclSettings()
        defaults = usual.model_dump() | Place().model_dump() | {"recipe": "fast"}
        return {key: value for key, value in self.stored.items() if value != defaults[key]}

    @property
    def name(self) -> str:
        return digest(self.chosen)[:16]

    def describe(self) -> str:
        first = ("corpus", "size", "sample", "seed", "llm", "method", "strategy", "template")
        shown = {key: self.stored[key] for key in first if self.stored.get(key) is not None}
        if self.settings.strategy == "none":
            shown.pop("template", None)
        return " ".join(f"{key}={spell(value)}" for key, value in (shown | self.chosen).items())

    def check_possible(self) -> None:
        settings = self.settings
        if isinstance(settings, IclSettings):
            prompt_strategy(settings)
        else:
            elsewhere = {"demos": self.place.demos, "source": settings.source or self.source}
            check_combination(settings.model_copy(update=elsewhere))


def spell(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{key}={spell(item)}" for key, item in value.items()) + "}"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _build(values: Mapping[str, Any]) -> Settings | IclSettings:
    return validate(IclSettings, values) if "llm" in values else resolve(**values)


def _idle(settings: Settings | IclSettings, place: Place) -> set[str]:
    strategy, method = settings.strategy, getattr(settings, "method", None)
    is_used = {
        ("template", "label_tokens"): strategy != "none",
        ("label_words", "label_style"): strategy != "none" or method is not None,
        ("search", "top_k", "max_combinations"): strategy == "search",
        ("retrieval_model",): strategy in RETRIEVING,
        ("shots",): strategy in ("kshot", "lsp"),
        ("proportion", "partitions", "keep_empty_copies"): "lsp" in (strategy, method),
        ("encoder",): getattr(settings, "source", None) is None,
        ("rounds",): bool(place.unlabeled),
        ("duplicates",): method == "duplicated",
        ("turns",): method == "multi-qa",
        ("samples", "temperature"): method == "self-consistency",
    }
    return {key for keys, used in is_used.items() if not used for key in keys}
