"""Choose sentences of raw text to label, or draw a sample from a labelled corpus."""

import argparse
import io
import sys

from demoner.cli import convert, flags
from demoner.cli.flags import excluding, tagger_flags
from demoner.demonstrations.support import support_set
from demoner.errors import DemonerError
from demoner.io.labelled import NoLabelsError, read_labelled
from demoner.io.unlabeled import read_to_label
from demoner.labelling.choosing import first_batch, next_batch, pool_size, unseen
from demoner.runtime.reporting import notice, plural
from demoner.text.documents import split_documents
from demoner.text.sampling import covering_sample, fixed_sample
from demoner.text.sentence import Sentence, labels_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    size = parser.add_mutually_exclusive_group(required=True)
    text = "N worth labelling or, of labelled data, N that cover every IOBES tag"
    size.add_argument("--sentences", type=flags.count, metavar="N", help=text)
    text = "just enough for K of every type"
    size.add_argument("--shots", type=flags.count, metavar="K", help=text)
    parser.add_argument("--seed", type=int, default=42, metavar="N", help="(default: 42)")
    tagger_flags.add_model(parser, "choose what this tagger is unsure of")
    excluding.add_exclude(parser)
    tagger_flags.add_model_options(parser)
    convert.add_arguments(parser, "raw text or labelled data")


def run(options: argparse.Namespace) -> None:
    if options.model and options.shots:
        raise DemonerError("--model needs --sentences")
    known = excluding.excluded(options)
    is_piped = options.file == "-"
    if is_piped:  # It is read a second time if it turns out to have no labels.
        sys.stdin = io.TextIOWrapper(io.BytesIO(sys.stdin.buffer.read()))
    labelled = [] if options.model else _labelled_sentences(options)
    if labelled:
        chosen = _draw(labelled, known, options)
    else:
        if is_piped:
            sys.stdin.seek(0)
        chosen = _choose_to_label(known, options)
    convert.print_records(chosen, options)


def _labelled_sentences(options: argparse.Namespace) -> list[Sentence]:
    """Empty if the file is raw text, which is an error only with --shots."""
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


def _draw(
    labelled: list[Sentence], known: list[Sentence], options: argparse.Namespace
) -> list[Sentence]:
    pool = unseen(labelled, known) if known else labelled
    try:
        if options.shots:
            return support_set(pool, options.shots, options.seed)
        return covering_sample(pool, options.sentences, options.seed)
    except DemonerError as error:
        raise DemonerError(f"{options.file}: {error}") from None


def _choose_to_label(known: list[Sentence], options: argparse.Namespace) -> list[Sentence]:
    count = options.sentences
    pool = unseen(read_to_label(options.file, flags.reading(options)), known)
    if len(pool) < count:
        available = plural(len(pool), "different sentence")
        raise DemonerError(f"{options.file}: cannot draw {count:,} sentences from {available}")
    if options.model:
        model = tagger_flags.chosen_tagger(options).load()
        workers = tagger_flags.other_processes(options)
        pool = fixed_sample(pool, pool_size(count), options.seed)
        predictions = model.predictor.predict(pool, workers, "tagging")
        chosen = next_batch(pool, predictions, count, known, options.seed)
    else:
        chosen = first_batch(pool, count, known, options.seed)
    return [pool[index] for index in chosen]
