"""Score a model or a file of predictions on labelled data, or compare several models."""

import argparse
from dataclasses import replace

from demoner.base.choice import ChosenTagger
from demoner.cli import flags
from demoner.cli.flags import tagger_flags
from demoner.display.html import evaluation_html, write_page
from demoner.display.tables import print_comparison, print_scores, print_thresholds
from demoner.errors import DemonerError
from demoner.evaluation.predictions import read_predictions
from demoner.evaluation.scored_sets import scored_indices, warn_of_unseen_types
from demoner.evaluation.scores import Entities, gold_entities, score
from demoner.io.labelled import read_labelled
from demoner.runtime.escaping import json_line
from demoner.runtime.reporting import is_first_process, notice
from demoner.runtime.storage import check_not_an_input
from demoner.settings import each_source
from demoner.text.labels import label_key
from demoner.text.sentence import Sentence


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_scoring(parser, required=True)
    tagger_flags.add_tagger(parser, several=True)
    flags.add_files(parser, "predictions", "in place of a tagger: the same records, as predicted")
    flags.add_html(parser, "write a page of the mistakes")
    flags.add_threshold(parser)
    tagger_flags.add_model_options(parser)
    flags.add_reading(parser)


def run(options: argparse.Namespace) -> None:
    for files in (options.test, options.predictions, options.terms, options.demos):
        check_not_an_input(options.html, *each_source(files))
    if options.predictions:
        records, predictions = _from_file(options)
    else:
        records, predictions = _from_taggers(options)
    if not is_first_process():
        return
    if len(predictions) == 1:
        (predicted,) = predictions.values()
        _report_one(records, predicted, options)
    else:
        _report_several(records, predictions, options)


def _from_file(options: argparse.Namespace) -> tuple[list[Sentence], dict[str, Entities]]:
    if options.models or flags.given(options, tagger_flags.BASE_SETTINGS):
        raise DemonerError("--predictions takes the place of a tagger; give one or the other")
    for flag in ("threshold", "terms"):
        if getattr(options, flag):
            raise DemonerError(f"--{flag} needs --model; for a file, give it to predict")
    reading = flags.reading(options)
    test = read_labelled(options.test, reading, role="test")
    indices = scored_indices(test, "test", options.paper_filter, options.limit)
    predicted = read_predictions(options.predictions, test, indices, reading)
    return [test[index] for index in indices], {"predictions": predicted}


def _from_taggers(options: argparse.Namespace) -> tuple[list[Sentence], dict[str, Entities]]:
    taggers = tagger_flags.each_tagger(options)
    # Every folder is looked at first, so that a mistyped name does not wait for the others' turns.
    labels = {name: tagger.labels for name, tagger in taggers.items()}
    spelling = {label_key(label): label for own in labels.values() for label in own}
    known = list(spelling.values())
    test = read_labelled(options.test, flags.reading(options), role="test", known_labels=known)
    indices = scored_indices(test, "test", options.paper_filter, options.limit)
    records = [test[index] for index in indices]

    predictions: dict[str, Entities] = {}
    for name, tagger in taggers.items():
        if len(taggers) > 1:
            notice(f"scoring {name}")
        # Two taggers may spell one type differently, and the test data has only one spelling.
        renamed = {label: spelling[label_key(label)] for label in labels[name]}
        warn_of_unseen_types(records, "test", list(renamed.values()))
        predictions[name] = [
            [replace(entity, label=renamed[entity.label]) for entity in entities]
            for entities in _predict(records, tagger, options)
        ]
    return records, predictions


def _predict(
    records: list[Sentence], tagger: ChosenTagger, options: argparse.Namespace
) -> Entities:
    model = tagger.load()
    workers = tagger_flags.other_processes(options)
    notice(f"tagging on {model.describe_device()}")
    found = model.predictor.predict(records, workers, "scoring")
    return [prediction.above(options.threshold) for prediction in found]


def _report_one(records: list[Sentence], predicted: Entities, options: argparse.Namespace) -> None:
    gold = gold_entities(records)
    scores = score(gold, predicted)
    if options.json:
        print(json_line(scores))
    else:
        print_scores("Test", scores)
        if not options.predictions and not options.threshold:
            print_thresholds(gold, predicted)
    if options.html:
        write_page(options.html, "Evaluation", evaluation_html(records, predicted))


def _report_several(
    records: list[Sentence], predictions: dict[str, Entities], options: argparse.Namespace
) -> None:
    from demoner.evaluation.comparing import compare  # It imports scipy, which takes a second.

    compared = compare(gold_entities(records), predictions)
    if options.json:
        print(json_line({"models": compared}))
    else:
        print_comparison(compared)
    if options.html:
        parts = [evaluation_html(records, found, name) for name, found in predictions.items()]
        write_page(options.html, "Evaluation", "\n".join(parts))
