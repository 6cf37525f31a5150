"""Flags that several commands share, and the flags that stand for settings."""

import argparse
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, get_args

import yaml

from demoner.cli.flags.parsing import AddAssignment, AddFile, AddNames, AddPairs, OnOrOff
from demoner.demonstrations.strategies import STRATEGIES
from demoner.demonstrations.templates import TEMPLATES
from demoner.errors import DemonerError
from demoner.io.formats import FORMATS
from demoner.runtime.storage import check_writable
from demoner.settings import DATA_SETTINGS, ReadSettings, RunSettings, Settings, validate
from demoner.settings.schema import SettingGroup


def choices_of(schema: type[SettingGroup], name: str) -> list[str]:
    """The names that a setting may take; empty where its value is free."""
    if name == "strategy":
        is_for_prompts = "llm" in schema.model_fields
        usable = [key for key, one in STRATEGIES.items() if one.suits_prompts or not is_for_prompts]
        return [*usable, "MODULE:FUNCTION"]
    if name == "template":
        return [*TEMPLATES, "MODULE:FUNCTION"]
    if name == "format":
        return list(FORMATS)
    return _literals(schema.model_fields[name].annotation)


def _literals(annotation: Any) -> list[str]:
    """The strings of a `Literal`, also where it is part of a union."""
    members: list[Any] = []
    for part in get_args(annotation):
        members += get_args(part) or [part]
    return [member for member in members if isinstance(member, str)]


def add_settings(parser: Any, names: Iterable[str], schema: type[SettingGroup] = Settings) -> None:
    """A flag for each setting. One that is not given stays None, so a YAML file can set it."""
    for name in names:
        field = schema.model_fields[name]
        flag = "--" + name.replace("_", "-")
        metavar = name.split("_")[-1].upper()
        text = str(field.description)
        if choices := choices_of(schema, name):
            text += f": {', '.join(choices)}"
        if field.default not in (None, {}) and field.default is not False:
            text += f" (default: {field.default})"

        if field.annotation is bool:
            parser.add_argument(flag, action=OnOrOff, help=text)
        elif name in DATA_SETTINGS:
            add_files(parser, name, text)
        elif name == "types":
            parser.add_argument(flag, action=AddNames, metavar=metavar, help=text)
        elif field.default == {}:
            parser.add_argument(flag, action=AddPairs, metavar=metavar, help=text)
        else:
            parser.add_argument(flag, metavar=metavar, help=text)


def grouped(schema: type[SettingGroup], first: Sequence[str] = ()) -> dict[str, list[str]]:
    """The settings' names under their groups' titles, with those in `first` before all others."""
    groups = {"Main settings": list(first)}
    unplaced = schema.model_fields.keys() - set(first)
    bases = schema.__mro__[: schema.__mro__.index(SettingGroup)]
    for group in reversed(bases):
        groups[str(group.__doc__)] = [name for name in group.__annotations__ if name in unplaced]
        unplaced -= group.__annotations__.keys()
    return {title: names for title, names in groups.items() if names}


def add_grouped(parser: Any, schema: type[SettingGroup], first: Sequence[str] = ()) -> None:
    for title, names in grouped(schema, first).items():
        add_settings(parser.add_argument_group(title), names, schema)


def add_reading(parser: argparse.ArgumentParser) -> None:
    add_grouped(parser, ReadSettings)


def given(options: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    """Those of the named flags that the user gave."""
    values = {name: getattr(options, name, None) for name in names}
    return {name: value for name, value in values.items() if value is not None}


def reading(options: argparse.Namespace) -> ReadSettings:
    return validate(ReadSettings, given(options, ReadSettings.model_fields))


def running(options: argparse.Namespace) -> RunSettings:
    return validate(RunSettings, given(options, RunSettings.model_fields))


def add_switch(parser: Any, name: str, text: str) -> None:
    parser.add_argument(f"--{name}", action="store_true", help=text)


def add_choice(parser: Any, name: str, choices: Sequence[str], text: str) -> None:
    """The first choice is the default."""
    text += f" (default: {choices[0]})"
    parser.add_argument(f"--{name}", choices=choices, default=choices[0], help=text)


def add_files(parser: Any, name: str, text: str, **options: Any) -> None:
    text += "; may be repeated"
    parser.add_argument(f"--{name}", action=AddFile, metavar="FILE", help=text, **options)


def add_assignments(parser: Any, name: str, text: str) -> None:
    parser.add_argument(
        f"--{name}",
        type=assignment,
        action=AddAssignment,
        default={},
        metavar="KEY=VALUE",
        help=f"{text}; may be repeated",
    )


def add_scoring(parser: Any, *, required: bool = False, paper_filter: bool = True) -> None:
    add_files(parser, "test", "labelled data to score on", required=required)
    parser.add_argument("--limit", type=count, default=0, metavar="N", help="score a fixed sample")
    add_switch(parser, "json", "print the figures as JSON fractions")
    if paper_filter:
        add_settings(parser, ["paper_filter"])


def add_threshold(parser: argparse.ArgumentParser) -> None:
    text = "keep only entities with at least this score"
    parser.add_argument("--threshold", type=probability, default=0.0, metavar="P", help=text)


def add_html(parser: argparse.ArgumentParser, text: str) -> None:
    parser.add_argument("--html", type=page, metavar="FILE", help=text)


def add_port(parser: argparse.ArgumentParser, default: int) -> None:
    text = f"0 takes a free one (default: {default})"
    parser.add_argument("--port", type=port, default=default, metavar="N", help=text)


def assignment(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if equals:
        with suppress(yaml.YAMLError):
            return key.replace("-", "_"), yaml.safe_load(value)
    raise argparse.ArgumentTypeError(f"expected KEY=VALUE, with a value as in YAML, not {text!r}")


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1, not {text!r}")
    return int(text)


def probability(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError(f"expected a number from 0 to 1, not {text!r}")
    return float(text)


def port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"expected a port from 0 to 65535, not {text!r}")
    return int(text)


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
