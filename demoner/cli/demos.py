"""Show the demonstration that the encoder reads after an input."""

import argparse

from demoner.cli import flags
from demoner.demonstrations.strategies import strategy_named
from demoner.errors import DemonerError
from demoner.model.demo_source import PerInputSource, demo_source_for
from demoner.runtime.escaping import printable
from demoner.runtime.reporting import notice
from demoner.settings import Settings, resolve
from demoner.text.documents import as_input
from demoner.text.sentence import Sentence
from demoner.training.data import load_data, settled

_SETTINGS = (
    *(
        "train",
        "demos",
        "unlabeled",
        "strategy",
        "template",
        "recipe",
        "label_words",
        "label_style",
    ),
    *("label_tokens", "retrieval_model", "encoder", "attention", "seed", "device"),
    *("shots", "proportion", "partitions", "keep_empty_copies"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", metavar="DIR", help="a model folder, instead of --train")
    parser.add_argument("--text", help="the input, for strategies that choose by it")
    parser.add_argument("--config", metavar="YAML", help="a file of settings")
    flags.add_settings(parser, _SETTINGS)
    flags.add_reading(parser)


def run(options: argparse.Namespace) -> None:
    settings_given = flags.given(options, Settings.model_fields)
    if options.model:
        if fixed := [
            name for name in settings_given if name not in ("strategy", "template", "device")
        ]:
            raise DemonerError(f"--model has its own {fixed[0]}; give one or the other")
        predictor = flags.load_model(options)[0].predictor
        source, style = predictor.demo_source, predictor.word_style
        subwords = predictor.network.subwords
    else:
        settings = resolve(options.config, **settings_given)
        if "strategy" not in settings.model_fields_set:  # auto might show nothing at all.
            settings = settings.model_copy(update={"strategy": "popular"})
        data = load_data(settings := settled(settings))

        from demoner.training.context import renderer_for, vocabulary_for

        if strategy_named(settings.strategy).is_searched:
            notice("the search chooses during training; these are the mentions that it starts from")
        vocabulary = vocabulary_for(settings, data.word_style)
        render = renderer_for(settings, data.labels, vocabulary, vocabulary.layout)
        source = demo_source_for(settings, data.pool(settings), render)
        subwords, style = vocabulary.subwords, data.word_style
    if isinstance(source, PerInputSource) and source.strategy.needs_text and options.text is None:
        raise DemonerError("this strategy chooses by the input; give one with --text")
    (parts,) = source([as_input(Sentence(options.text or "", (), raw=True), style)])
    print(printable(" [SEP] ".join(" ".join(map(subwords.as_read, part)) for part in parts)))
