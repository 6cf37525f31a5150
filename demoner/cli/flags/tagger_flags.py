"""Which tagger a command uses: the flags that name it, and loading it."""

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from demoner.base.choice import ChosenTagger
from demoner.cli import flags
from demoner.errors import DemonerError
from demoner.settings import ReadSettings, RunSettings, validate
from demoner.settings.taggers import TaggerSettings
from demoner.store.on_hub import locate

if TYPE_CHECKING:
    from demoner.runtime.workers import Workers

BASE_SETTINGS = ("types", "demos", "label_words", "base")
# Where a command reads text to tag, these describe that text and not the file of --demos.
_ABOUT_THE_TEXT = {"format": None, "columns": None, "encoding": None}


def add_tagger(parser: argparse.ArgumentParser, *, several: bool = False) -> None:
    """--model, or the base with no training. `each_tagger` gives `several` one by one."""
    group = parser.add_argument_group("Which tagger")
    if several:
        text = "a model folder; repeat it to compare several"
        group.add_argument("--model", dest="models", action="append", metavar="DIR", help=text)
    else:
        add_model(group)
    flags.add_settings(group, BASE_SETTINGS, TaggerSettings)


def add_model(parser: Any, text: str = "a model folder") -> None:
    parser.add_argument("--model", metavar="DIR", help=text)


def add_model_options(parser: argparse.ArgumentParser) -> None:
    add_revision(parser)
    flags.add_settings(parser, ["terms", *RunSettings.model_fields])
    add_own_functions(parser)


def add_revision(parser: argparse.ArgumentParser) -> None:
    flags.add_settings(parser, ["revision"], TaggerSettings)


def add_own_functions(parser: argparse.ArgumentParser) -> None:
    for kind in ("strategy", "template"):
        text = f"your own {kind}, if the model was trained with one"
        parser.add_argument(f"--{kind}", metavar="MODULE:FUNCTION", help=text)


def chosen_tagger(options: argparse.Namespace, *, reads_text: bool = False) -> ChosenTagger:
    return _chosen(flags.given(options, TaggerSettings.model_fields), options, reads_text)


def each_tagger(options: argparse.Namespace) -> dict[str, ChosenTagger]:
    """Each --model under its name, and then the base if it is asked for."""
    given = flags.given(options, TaggerSettings.model_fields)
    shared = {name: value for name, value in given.items() if name not in BASE_SETTINGS}
    taggers = {}
    for name in options.models or ():
        if name in taggers:
            raise DemonerError(f"--model {name} is given twice")
        taggers[name] = _chosen(shared | {"model": name}, options)
    if given != shared or not taggers:
        taggers["the base"] = _chosen(given, options)
    return taggers


def _chosen(
    given: dict[str, Any], options: argparse.Namespace, reads_text: bool = False
) -> ChosenTagger:
    settings = validate(TaggerSettings, given)
    demos_reading: ReadSettings = settings
    if reads_text:
        demos_reading = settings.model_copy(update=_ABOUT_THE_TEXT)
    strategy = getattr(options, "strategy", None)
    template = getattr(options, "template", None)
    return ChosenTagger(settings, strategy, template, demos_reading)


def model_path(options: argparse.Namespace) -> Path:
    return locate(options.model, getattr(options, "revision", None))


def other_processes(options: argparse.Namespace) -> "Workers | None":
    """The processes that share the tagging, if there are several."""
    if os.environ.get("WORLD_SIZE", "1") == "1":
        return None

    from demoner.runtime.workers import Workers

    return Workers(flags.running(options).device)
