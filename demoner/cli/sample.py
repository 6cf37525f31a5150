"""Draw sentences that cover every IOBES tag of a corpus."""

import argparse

from demoner.cli import convert
from demoner.cli.options import count, reading
from demoner.corpus.documents import split_documents
from demoner.corpus.readers import read_labelled
from demoner.corpus.sampling import covering_sample
from demoner.errors import DemonerError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sentences", type=count, required=True, metavar="N", help="how many")
    parser.add_argument("--seed", type=int, default=42, metavar="N", help="(default: 42)")
    convert.add_arguments(parser)


def run(options: argparse.Namespace) -> None:
    sentences = split_documents(read_labelled(options.file, reading(options), role="train"))
    try:
        drawn = covering_sample(sentences, options.sentences, options.seed)
    except DemonerError as error:
        raise DemonerError(f"{options.file}: {error}") from None
    convert.print_records(drawn, options)
