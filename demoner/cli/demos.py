"""Show the demonstration that the encoder reads after an input."""

import argparse

from demoner.cli.options import add_reading, add_settings, given, load_model
from demoner.corpus.documents import as_input
from demoner.corpus.sentence import Sentence
from demoner.corpus.words import WordStyle
from demoner.demonstrations.choices import RETRIEVING
from demoner.errors import DemonerError
from demoner.escaping import printable
from demoner.reporting import notice
from demoner.settings import Settings, resolve
from demoner.training.data import load_data

_SETTINGS = (
    *("train", "demos", "strategy", "template", "recipe", "label_words", "label_style"),
    *("label_tokens", "retrieval_model", "encoder", "attention", "seed", "device"),
    *("shots", "proportion", "partitions", "keep_empty_copies"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", metavar="DIR", help="a model folder, instead of --train")
    parser.add_argument("--text", help="the input, for strategies that choose by it")
    parser.add_argument("--config", metavar="YAML", help="a file of settings")
    add_settings(parser, _SETTINGS)
    add_reading(parser)


def run(options: argparse.Namespace) -> None:
    settings_given = given(options, Settings.model_fields)
    if options.model:
        if fixed := [
            name for name in settings_given if name not in ("strategy", "template", "device")
        ]:
            raise DemonerError(f"--model has its own {fixed[0]}; give one or the other")
        model, _ = load_model(options)
        demos, style = model.predictor.demos, model.predictor.word_style
        subwords, strategy = model.predictor.network.subwords, model.settings["strategy"]
    else:
        settings = resolve(options.config, **settings_given)
        data, strategy = load_data(settings), settings.strategy

        from demoner.tagger.demos import choose_demos
        from demoner.training.job import renderer_for, vocabulary_for
        from demoner.workers import Workers

        if strategy == "search":
            notice("the search chooses during training; these are the mentions that it starts from")
        vocabulary = vocabulary_for(settings)
        render = renderer_for(settings, data.labels, vocabulary, vocabulary.layout)
        demos = choose_demos(
            settings, data.demos or data.train, render, Workers(settings.device).device
        )
        subwords, style = vocabulary.subwords, WordStyle.learn(data.train)
    if strategy in RETRIEVING and options.text is None:
        raise DemonerError(f"{strategy} chooses by the input; give one with --text")
    (parts,) = demos([as_input(Sentence(options.text or "", (), raw=True), style)])
    print(printable(" [SEP] ".join(" ".join(map(subwords.as_read, part)) for part in parts)))
