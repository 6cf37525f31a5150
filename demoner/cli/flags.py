"""Flags that several commands share."""

import argparse
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import yaml

from demoner.demonstrations.strategies import STRATEGIES
from demoner.demonstrations.templates import TEMPLATES
from demoner.errors import DemonerError
from demoner.io.readers.formats import FORMATS
from demoner.runtime.storage import check_writable
from demoner.settings import (
    DATA_SETTINGS,
    ReadSettings,
    RunSettings,
    Settings,
    each_source,
    validate,
)
from demoner.settings.schema import SettingGroup
from demoner.store.on_hub import locate

if TYPE_CHECKING:
    from demoner.runtime.workers import Workers
    from demoner.store.model import LoadedModel


class _AddFile(argparse.Action):
    """One file stays a name. Several become a list of paths."""

    def __call__(self, _: Any, options: argparse.Namespace, name: Any, __: Any = None) -> None:
        if (earlier := getattr(options, self.dest)) is not None:
            name = [*map(Path, each_source(earlier)), Path(name)]
        setattr(options, self.dest, name)


class _AddPairs(argparse.Action):
    def __call__(self, _: Any, options: argparse.Namespace, pairs: Any, __: Any = None) -> None:
        earlier = getattr(options, self.dest)
        setattr(options, self.dest, f"{earlier},{pairs}" if earlier else pairs)


def choices_of(schema: type[SettingGroup], name: str) -> list[str]:
    """The names that a setting may take; empty where its value is free."""
    if name == "strategy":
        is_tagger = "llm" not in schema.model_fields
        return [
            *(n for n, s in STRATEGIES.items() if s.suits_prompts or is_tagger),
            "MODULE:FUNCTION",
        ]
    annotation = schema.model_fields[name].annotation
    literals = [inner for part in get_args(annotation) for inner in get_args(part) or [part]]
    tables = {"template": [*TEMPLATES, "MODULE:FUNCTION"], "format": list(FORMATS)}
    return tables.get(name) or [option for option in literals if isinstance(option, str)]


def add_settings(parser: Any, names: Iterable[str], schema: type[SettingGroup] = Settings) -> None:
    """A flag for each setting. One that is not given stays None, so a YAML file can set it."""
    for name in names:
        field = schema.model_fields[name]
        flag, text = "--" + name.replace("_", "-"), str(field.description)
        if choices := choices_of(schema, name):
            text += f": {', '.join(choices)}"
        if field.default not in (None, {}) and field.default is not False:
            text += f" (default: {field.default})"
        if field.annotation is bool:
            parser.add_argument(flag, action=argparse.BooleanOptionalAction, help=text)
        elif name in DATA_SETTINGS:
            add_files(parser, name, text)
        else:
            action = _AddPairs if field.default == {} else "store"
            parser.add_argument(flag, action=action, metavar=name.split("_")[-1].upper(), help=text)


def grouped(schema: type[SettingGroup], first: Sequence[str] = ()) -> dict[str, list[str]]:
    """The settings' names under their groups' titles, with those in `first` before all others."""
    groups, left = {"Main settings": list(first)}, schema.model_fields.keys() - set(first)
    for group in reversed(schema.__mro__[: schema.__mro__.index(SettingGroup)]):
        groups[str(group.__doc__)] = [name for name in group.__annotations__ if name in left]
        left -= group.__annotations__.keys()
    return {title: names for title, names in groups.items() if names}


def add_grouped(parser: Any, schema: type[SettingGroup], first: Sequence[str] = ()) -> None:
    for title, names in grouped(schema, first).items():
        add_settings(parser.add_argument_group(title), names, schema)


def add_scoring(parser: Any, *, required: bool = False, paper_filter: bool = True) -> None:
    add_files(parser, "test", "labelled data to score on", required=required)
    parser.add_argument("--limit", type=count, default=0, metavar="N", help="score a fixed sample")
    add_switch(parser, "json", "print the figures as JSON fractions")
    add_settings(parser, ["paper_filter"] * paper_filter)


def add_switch(parser: Any, name: str, text: str) -> None:
    parser.add_argument(f"--{name}", action="store_true", help=text)


def add_choice(parser: Any, name: str, choices: Sequence[str], text: str) -> None:
    text += f" (default: {choices[0]})"
    parser.add_argument(f"--{name}", choices=choices, default=choices[0], help=text)


def add_assignments(parser: Any, name: str, text: str) -> None:
    repeated = {"action": "append", "default": [], "help": f"{text}; may be repeated"}
    parser.add_argument(f"--{name}", type=assignment, metavar="KEY=VALUE", **repeated)


def assignment(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if equals:
        with suppress(yaml.YAMLError):
            return key, yaml.safe_load(value)
    raise argparse.ArgumentTypeError(f"expected KEY=VALUE, with a value as in YAML, not {text!r}")


def add_files(parser: Any, name: str, text: str, **options: Any) -> None:
    text += "; may be repeated"
    parser.add_argument(f"--{name}", action=_AddFile, metavar="FILE", help=text, **options)


def add_reading(parser: argparse.ArgumentParser) -> None:
    add_grouped(parser, ReadSettings)


def given(options: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(options, name, None)) is not None}


def reading(options: argparse.Namespace) -> ReadSettings:
    return validate(ReadSettings, given(options, ReadSettings.model_fields))


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1, not {text!r}")
    return int(text)


def probability(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError(f"expected a number from 0 to 1, not {text!r}")
    return float(text)


def page(text: str) -> Path:
    """A path for an HTML page. It replaces only an earlier page, never a data file."""
    path = Path(text)
    holds_data = path.is_file() and path.stat().st_size and "htm" not in path.suffix.lower()
    if path.is_dir() or holds_data:
        raise argparse.ArgumentTypeError(f"{text} exists and is not an HTML page")
    try:
        check_writable(path)
    except DemonerError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return path


def add_model_options(parser: argparse.ArgumentParser) -> None:
    add_revision(parser)
    add_settings(parser, ["terms", *RunSettings.model_fields])
    add_own_functions(parser)


def add_own_functions(parser: argparse.ArgumentParser) -> None:
    for kind in ("strategy", "template"):
        text = f"your own {kind}, if the model was trained with one"
        parser.add_argument(f"--{kind}", metavar="MODULE:FUNCTION", help=text)


def add_port(parser: argparse.ArgumentParser, default: int) -> None:
    def port(text: str) -> int:
        if not text.isdecimal() or int(text) > 65535:
            raise argparse.ArgumentTypeError(f"expected a port from 0 to 65535, not {text!r}")
        return int(text)

    text = f"0 takes a free one (default: {default})"
    parser.add_argument("--port", type=port, default=default, metavar="N", help=text)


def add_revision(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--revision", help="for a model on the Hub: a branch, tag or commit")


def model_path(options: argparse.Namespace) -> Path:
    return locate(options.model, getattr(options, "revision", None))


def add_threshold(parser: argparse.ArgumentParser) -> None:
    text = "keep only entities with at least this score"
    parser.add_argument("--threshold", type=probability, default=0.0, metavar="P", help=text)


def running(options: argparse.Namespace) -> RunSettings:
    return validate(RunSettings, given(options, RunSettings.model_fields))


def load_model(options: argparse.Namespace) -> tuple["LoadedModel", "Workers | None"]:
    """The model, and the processes that share its work if there are several."""
    from demoner.store.loading import load

    settings = running(options)
    model = load(model_path(options), settings, options.strategy, options.template)
    model.predictor = model.predictor.with_terms(getattr(options, "terms", None), reading(options))
    if language := reading(options).language:
        style = replace(model.predictor.word_style, language=language)
        model.predictor = replace(model.predictor, word_style=style)
    if os.environ.get("WORLD_SIZE", "1") == "1":
        return model, None

    from demoner.runtime.workers import Workers

    return model, Workers(settings.device)
