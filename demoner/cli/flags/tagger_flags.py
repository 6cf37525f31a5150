"""Which tagger a command uses: the flags that name it, and loading it."""

import argparse
import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from demoner.cli import flags
from demoner.errors import DemonerError
from demoner.settings import RunSettings
from demoner.store.loading import load
from demoner.store.manifest import read_manifest
from demoner.store.model import LoadedModel
from demoner.store.on_hub import locate

if TYPE_CHECKING:
    from demoner.runtime.workers import Workers


def add_model(parser: Any, text: str = "a model folder", *, required: bool = False) -> None:
    parser.add_argument("--model", required=required, metavar="DIR", help=text)


def add_models(parser: Any) -> None:
    """For a command that compares taggers. `each_tagger` gives them one by one."""
    text = "a model folder; repeat it to compare several"
    parser.add_argument("--model", dest="models", action="append", metavar="DIR", help=text)


def add_model_options(parser: argparse.ArgumentParser) -> None:
    add_revision(parser)
    flags.add_settings(parser, ["terms", *RunSettings.model_fields])
    add_own_functions(parser)


def add_revision(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--revision", help="for a model on the Hub: a branch, tag or commit")


def add_own_functions(parser: argparse.ArgumentParser) -> None:
    for kind in ("strategy", "template"):
        text = f"your own {kind}, if the model was trained with one"
        parser.add_argument(f"--{kind}", metavar="MODULE:FUNCTION", help=text)


def each_tagger(options: argparse.Namespace) -> dict[str, argparse.Namespace]:
    """Each tagger's name, with the options that the command would have for it alone."""
    taggers = {}
    for name in options.models:
        if name in taggers:
            raise DemonerError(f"--model {name} is given twice")
        taggers[name] = argparse.Namespace(**vars(options), model=name)
    return taggers


def model_path(options: argparse.Namespace) -> Path:
    return locate(options.model, getattr(options, "revision", None))


def model_labels(options: argparse.Namespace) -> list[str]:
    """The tagger's types, without the wait for its weights."""
    return list(read_manifest(model_path(options)).labels)


def load_model(options: argparse.Namespace) -> tuple[LoadedModel, "Workers | None"]:
    """The model, and the processes that share its work if there are several."""
    running = flags.running(options)
    reading = flags.reading(options)
    model = load(model_path(options), running, options.strategy, options.template)
    model.predictor = model.predictor.with_terms(getattr(options, "terms", None), reading)
    if reading.language:
        style = replace(model.predictor.word_style, language=reading.language)
        model.predictor = replace(model.predictor, word_style=style)
    if os.environ.get("WORLD_SIZE", "1") == "1":
        return model, None

    from demoner.runtime.workers import Workers

    return model, Workers(running.device)
