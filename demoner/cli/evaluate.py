"""Score a model, or a file of predictions, on labelled data."""

import argparse

from demoner.cli import flags
from demoner.display.html import evaluation_html, write_page
from demoner.display.tables import print_scores, print_thresholds
from demoner.errors import DemonerError
from demoner.evaluation.predictions import read_predictions
from demoner.evaluation.scored_sets import scored_indices, warn_of_unseen_types
from demoner.evaluation.scores import score
from demoner.io.readers import read_labelled
from demoner.runtime.escaping import json_line
from demoner.runtime.reporting import is_first_process, notice
from demoner.runtime.storage import check_not_an_input
from demoner.settings import each_source
from demoner.store.location import read_description


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_scoring(parser, required=True)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--model", metavar="DIR", help="a model folder")
    flags.add_files(source, "predictions", "the same sentences, as predicted")
    parser.add_argument(
        "--html", type=flags.page, metavar="FILE", help="write a page of the mistakes"
    )
    flags.add_threshold(parser)
    flags.add_model_options(parser)
    flags.add_reading(parser)


def run(options: argparse.Namespace) -> None:
    for flag in ("threshold", "terms"):
        if options.predictions and getattr(options, flag):
            raise DemonerError(f"--{flag} needs --model; for a file, give it to predict")
    for files in (options.test, options.predictions, options.terms):
        check_not_an_input(options.html, *each_source(files))
    labels = read_description(flags.model_path(options))["labels"] if options.model else []
    records = read_labelled(options.test, flags.reading(options), role="test", known_labels=labels)
    indices = scored_indices(records, "test", options.paper_filter, options.limit)
    scored = [records[index] for index in indices]
    if options.model:
        warn_of_unseen_types(scored, "test", labels)
        model, workers = flags.load_model(options)
        notice(f"tagging on {model.describe_device()}")
        found = model.predictor.predict(scored, workers, "scoring")
        predicted = [item.above(options.threshold) for item in found]
    else:
        predicted = read_predictions(options.predictions, records, indices)
    if not is_first_process():
        return
    scores = score([record.entities for record in scored], predicted)
    if options.json:
        print(json_line(scores))
    else:
        print_scores("Test", scores)
        if options.model and not options.threshold:
            print_thresholds([record.entities for record in scored], predicted)
    if options.html:
        write_page(options.html, "Evaluation", evaluation_html(scored, predicted, scores))
