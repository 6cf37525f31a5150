"""Draw a training sample, or a k-shot support set, from a corpus."""

import argparse

from demoner.cli import convert, flags
from demoner.corpus.documents import split_documents
from demoner.corpus.readers import read_labelled
from demoner.corpus.sampling import covering_sample
from demoner.demonstrations.support import support_set
from demoner.errors import DemonerError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    size = parser.add_mutually_exclusive_group(required=True)
    size.add_argument(
        "--sentences", type=flags.count, metavar="N", help="N that cover every IOBES tag"
    )
    size.add_argument(
        "--shots", type=flags.count, metavar="K", help="just enough for K of every type"
    )
    parser.add_argument("--seed", type=int, default=42, metavar="N", help="(default: 42)")
    convert.add_arguments(parser)


def run(options: argparse.Namespace) -> None:
    sentences = split_documents(read_labelled(options.file, flags.reading(options), role="train"))
    try:
        draw = covering_sample if options.sentences else support_set
        drawn = draw(sentences, options.sentences or options.shots, options.seed)
    except DemonerError as error:
        raise DemonerError(f"{options.file}: {error}") from None
    convert.print_records(drawn, options)
