"""Flags that several commands share."""

import argparse
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from demoner.errors import DemonerError
from demoner.settings import (
    DATA_SETTINGS,
    ReadSettings,
    RunSettings,
    Settings,
    choices_of,
    each_source,
    validate,
)
from demoner.storage import check_writable

if TYPE_CHECKING:
    from demoner.tagger.model import Storable
    from demoner.workers import Workers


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


def add_settings(parser: Any, names: Iterable[str], model: type[ReadSettings] = Settings) -> None:
    """A flag for each setting. One that is not given stays None, so a YAML file can set it."""
    for name in names:
        field = model.model_fields[name]
        flag, text = "--" + name.replace("_", "-"), str(field.description)
        if field.default not in (None, {}) and field.default is not False:
            text += f" (default: {field.default})"
        if field.annotation is bool:
            action: Any = argparse.BooleanOptionalAction
            parser.add_argument(flag, action=action, help=text)
        elif name in DATA_SETTINGS:
            add_files(parser, name, text)
        else:
            metavar = "|".join(choices_of(model, name)) or name.rpartition("_")[2].upper()
            action = _AddPairs if field.default == {} else "store"
            parser.add_argument(flag, action=action, metavar=metavar, help=text)


def add_files(parser: Any, name: str, text: str, **options: Any) -> None:
    text += "; may be repeated"
    parser.add_argument(f"--{name}", action=_AddFile, metavar="FILE", help=text, **options)


def add_reading(parser: argparse.ArgumentParser) -> None:
    add_settings(parser.add_argument_group("reading data"), ReadSettings.model_fields)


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
    if path.is_dir() or (
        path.is_file() and path.stat().st_size and "htm" not in path.suffix.lower()
    ):
        raise argparse.ArgumentTypeError(f"{text} exists and is not an HTML page")
    try:
        check_writable(path)
    except DemonerError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return path


def add_model_options(parser: argparse.ArgumentParser) -> None:
    add_settings(parser, RunSettings.model_fields)
    for kind in ("strategy", "template"):
        text = f"your own {kind}, if the model was trained with one"
        parser.add_argument(f"--{kind}", metavar="MODULE:FUNCTION", help=text)


def add_threshold(parser: argparse.ArgumentParser) -> None:
    text = "keep only entities with at least this score"
    parser.add_argument("--threshold", type=probability, default=0.0, metavar="P", help=text)


def running(options: argparse.Namespace) -> RunSettings:
    return validate(RunSettings, given(options, RunSettings.model_fields))


def load_model(options: argparse.Namespace) -> tuple["Storable", "Workers | None"]:
    """The model, and the processes that share its work if there are several."""
    from demoner.tagger.loading import load

    settings = running(options)
    model = load(Path(options.model), settings, options.strategy, options.template)
    if os.environ.get("WORLD_SIZE", "1") == "1":
        return model, None

    from demoner.workers import Workers

    return model, Workers(settings.device)
