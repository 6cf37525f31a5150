"""Show the demonstration that the encoder reads after an input."""

import argparse
from dataclasses import replace
from typing import Any

from demoner.cli import flags
from demoner.cli.flags import tagger_flags
from demoner.demonstrations.strategies import strategy_named
from demoner.errors import DemonerError
from demoner.model.demo_source import DemoSource, PerInputSource, demo_source_for
from demoner.model.subwords import Subwords
from demoner.runtime.escaping import printable
from demoner.runtime.reporting import notice
from demoner.settings import Settings, resolve
from demoner.text.documents import as_input
from demoner.text.sentence import Sentence
from demoner.text.words import WordStyle
from demoner.training.data import load_data
from demoner.training.settling import settled

_SETTINGS = (
    "train",
    "demos",
    "unlabeled",
    "strategy",
    "template",
    "recipe",
    "label_words",
    "label_style",
    "label_tokens",
    "retrieval_model",
    "encoder",
    "base",
    "attention",
    "seed",
    "device",
    "shots",
    "proportion",
    "partitions",
    "keep_empty_copies",
)
_ALLOWED_WITH_A_MODEL = ("strategy", "template", "device")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    tagger_flags.add_model(parser, "a model folder, instead of --train")
    parser.add_argument("--text", help="the input, for strategies that choose by it")
    parser.add_argument("--config", metavar="YAML", help="a file of settings")
    flags.add_settings(parser, _SETTINGS)
    flags.add_reading(parser)


def run(options: argparse.Namespace) -> None:
    given = flags.given(options, Settings.model_fields)
    if options.model:
        source, subwords, style = _of_model(options, given)
    else:
        source, subwords, style = _of_settings(resolve(options.config, **given))
    if isinstance(source, PerInputSource) and source.strategy.needs_text and options.text is None:
        raise DemonerError("this strategy chooses by the input; give one with --text")
    sentence = as_input(Sentence(options.text or "", (), raw=True), style)
    (parts,) = source([sentence])
    texts = [" ".join(map(subwords.as_read, part)) for part in parts]
    print(printable(" [SEP] ".join(texts)))


def _of_model(
    options: argparse.Namespace, given: dict[str, Any]
) -> tuple[DemoSource, Subwords, WordStyle]:
    for name in given:
        if name not in _ALLOWED_WITH_A_MODEL:
            raise DemonerError(f"--model has its own {name}; give one or the other")
    predictor = tagger_flags.chosen_tagger(options).load().predictor
    return predictor.demo_source, predictor.network.subwords, predictor.word_style


def _of_settings(settings: Settings) -> tuple[DemoSource, Subwords, WordStyle]:
    if "strategy" not in settings.model_fields_set:  # The default might show nothing at all.
        settings = settings.model_copy(update={"strategy": "popular"})
    settings = settled(settings)
    data = load_data(settings)

    from demoner.training.start import renderer_for, vocabulary_for

    if strategy_named(settings.strategy).is_searched:
        notice("the search chooses during training; these are the mentions that it starts from")
    vocabulary = vocabulary_for(settings, data.word_style)
    render = renderer_for(settings, data.labels, vocabulary, vocabulary.layout)
    render = replace(render, names_first=settings.uses_base)
    source = demo_source_for(settings, data.pool(settings), render)
    return source, vocabulary.subwords, data.word_style
