"""Flags that several commands share."""

import argparse
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from demoner.errors import DemonerError
from demoner.settings import DATA_SETTINGS, ReadSettings, Settings, choices_of, validate
from demoner.storage import check_writable
from demoner.tagger.location import is_export

if TYPE_CHECKING:
    from demoner.tagger.model import Storable
    from demoner.workers import Workers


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
        else:
            metavar = "FILE" if name in DATA_SETTINGS else "|".join(choices_of(model, name))
            parser.add_argument(flag, metavar=metavar or name.rpartition("_")[2].upper(), help=text)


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
    parser.add_argument("--threads", type=count, metavar="N", help="CPU threads (default: all)")
    for kind in ("strategy", "template"):
        text = f"your own {kind}, if the model was trained with one"
        parser.add_argument(f"--{kind}", metavar="MODULE:FUNCTION", help=text)


def add_threshold(parser: argparse.ArgumentParser) -> None:
    text = "keep only entities with at least this score"
    parser.add_argument("--threshold", type=probability, default=0.0, metavar="P", help=text)


def load_model(options: argparse.Namespace) -> tuple["Storable", "Workers | None"]:
    """The model, and the processes that share its work. An export on one process needs none."""
    path, threads = Path(options.model), getattr(options, "threads", None)
    is_exported = is_export(path)  # A wrong path is reported before torch is imported.

    from demoner.tagger.loading import load, load_export

    if is_exported and os.environ.get("WORLD_SIZE", "1") == "1":
        return load_export(path, threads), None

    from demoner.workers import Workers, use_threads

    workers = Workers()
    if is_exported:
        return load_export(path, threads), workers
    use_threads(threads)
    return load(path, options.strategy, options.template), workers
