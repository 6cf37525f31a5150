"""Print labelled data as JSON Lines, CoNLL columns or a spaCy DocBin."""

import argparse
import sys
from collections.abc import Sequence
from typing import get_args

from demoner.cli import flags
from demoner.errors import DemonerError
from demoner.io.doc_bins import as_doc_bin
from demoner.io.labelled import read_labelled
from demoner.io.writers import as_conll, as_record
from demoner.runtime.escaping import json_line
from demoner.text.schemes import Scheme
from demoner.text.sentence import Sentence


def add_arguments(parser: argparse.ArgumentParser, holds: str = "labelled data") -> None:
    parser.add_argument("file", metavar="FILE", help=f"{holds}, or - for standard input")
    flags.add_choice(parser, "to", ("jsonl", "conll", "spacy"), "the output")
    flags.add_choice(parser, "scheme", get_args(Scheme), "CoNLL's tags")
    flags.add_reading(parser)


def print_records(records: Sequence[Sentence], options: argparse.Namespace) -> None:
    if options.to == "conll":
        sys.stdout.writelines([as_conll(record, options.scheme) for record in records])
    elif options.to == "spacy":
        if sys.stdout.isatty():
            raise DemonerError("a DocBin is not text; send it to a file, as in > train.spacy")
        sys.stdout.buffer.write(as_doc_bin(records))
    else:
        sys.stdout.writelines(json_line(as_record(record)) + "\n" for record in records)


def run(options: argparse.Namespace) -> None:
    print_records(read_labelled(options.file, flags.reading(options), tell=True), options)
