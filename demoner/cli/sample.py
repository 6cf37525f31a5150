"""Choose sentences of raw text to label, or draw a sample from a labelled corpus."""

import argparse
import io
import sys

from demoner.cli import convert, flags, to_label
from demoner.demonstrations.support import support_set
from demoner.errors import DemonerError
from demoner.io.readers import read_labelled
from demoner.io.readers.context import NoLabelsError
from demoner.io.unlabeled import read_to_label
from demoner.labelling.choosing import MOST_TAGGED, first_batch, next_batch, unseen
from demoner.runtime.reporting import notice, plural
from demoner.text.documents import split_documents
from demoner.text.sampling import covering_sample, fixed_sample
from demoner.text.sentence import Sentence, labels_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    size = parser.add_mutually_exclusive_group(required=True)
    text = "N worth labelling or, of labelled data, N that cover every IOBES tag"
    size.add_argument("--sentences", type=flags.count, metavar="N", help=text)
    size.add_argument(
        "--shots", type=flags.count, metavar="K", help="just enough for K of every type"
    )
    parser.add_argument("--seed", type=int, default=42, metavar="N", help="(default: 42)")
    parser.add_argument("--model", metavar="DIR", help="choose what this tagger is unsure of")
    to_label.add_exclude(parser)
    flags.add_model_options(parser)
    convert.add_arguments(parser, "raw text or labelled data")


def run(options: argparse.Namespace) -> None:
    if options.model and options.shots:
        raise DemonerError("--model needs --sentences")
    known, piped = (
        to_label.excluded(options),
        sys.stdin.buffer.read() if options.file == "-" else b"",
    )
    if piped:
        sys.stdin = io.TextIOWrapper(io.BytesIO(piped))  # It may have to be read twice.
    if options.model or not (sentences := _labelled(options)):
        if piped:
            sys.stdin.seek(0)
        return convert.print_records(_to_label(options, known), options)
    try:
        draw = covering_sample if options.sentences else support_set
        pool = unseen(sentences, known) if known else sentences
        drawn = draw(pool, options.sentences or options.shots, options.seed)
    except DemonerError as error:
        raise DemonerError(f"{options.file}: {error}") from None
    return convert.print_records(drawn, options)


def _labelled(options: argparse.Namespace) -> list[Sentence]:
    """None of raw text, where that will do."""
    try:
        records = read_labelled(options.file, flags.reading(options), role="train")
    except NoLabelsError:
        if options.shots:
            raise
        records = []
    if options.shots or labels_of(records):
        return split_documents(records)
    notice(f"{options.file}: read as raw text, since it has no labels")
    return []


def _to_label(options: argparse.Namespace, known: list[Sentence]) -> list[Sentence]:
    count, pool = (
        options.sentences,
        unseen(read_to_label(options.file, flags.reading(options)), known),
    )
    if len(pool) < count:
        left = plural(len(pool), "different sentence")
        raise DemonerError(f"{options.file}: cannot draw {count:,} sentences from {left}")
    if not options.model:
        return [pool[index] for index in first_batch(pool, count, known, options.seed)]
    model, workers = flags.load_model(options)
    pool = fixed_sample(pool, max(MOST_TAGGED, 10 * count), options.seed)
    found = model.predictor.predict(pool, workers, "tagging")
    return [pool[index] for index in next_batch(pool, found, count, known, options.seed)]
