"""Find the entities in text."""

import argparse
import heapq
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

from demoner.cli.options import (
    add_model_options,
    add_reading,
    add_threshold,
    count,
    load_model,
    page,
    reading,
)
from demoner.corpus.documents import split_documents
from demoner.corpus.readers import read_inputs
from demoner.corpus.sentence import Entity, Sentence
from demoner.corpus.writers import as_csv, as_doccano, as_label_studio, as_record, json_line
from demoner.display.html import entities_html, write_page
from demoner.errors import DemonerError
from demoner.reporting import is_first_process, progress

_RECORDS_AT_ONCE = 512

Tagged = tuple[Sentence, list[Entity]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", required=True, metavar="DIR", help="a model folder")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "file", nargs="?", metavar="FILE", help="a file, a folder of texts, or - for standard input"
    )
    source.add_argument("--text", help="one text")
    add_threshold(parser)
    parser.add_argument(
        "--to",
        choices=("jsonl", "csv", "doccano", "label-studio"),
        default="jsonl",
        help="the output's format (default: jsonl)",
    )
    parser.add_argument(
        "--least-confident",
        type=count,
        metavar="N",
        help="give only the N sentences most worth labelling, the least confident first",
    )
    parser.add_argument("--html", type=page, metavar="FILE", help="also write a highlighted page")
    add_model_options(parser)
    add_reading(parser)


def run(options: argparse.Namespace) -> None:
    batches = read_inputs(
        [options.text] if options.file is None else options.file, reading(options)
    )
    first = next(batches, [])  # A bad file is reported before the model loads.
    model, workers = load_model(options)
    if options.file == "-" and workers and workers.count > 1:
        raise DemonerError("several processes cannot share standard input; give a file")

    def tag(records: list[Sentence]) -> Iterator[Tagged]:
        for record, found in zip(records, model.predictor.predict(records, workers), strict=True):
            if options.least_confident:
                record = replace(record, extra={**record.extra, "confidence": found.confidence})
            yield record, found.above(options.threshold)

    arriving: Iterable[list[Sentence]] = chain([first], batches)
    if options.least_confident:
        arriving = map(split_documents, arriving)
    is_watched = options.file is not None and sys.stderr.isatty() and not sys.stdout.isatty()
    results: Iterable[Tagged] = chain.from_iterable(map(tag, _slices(arriving, is_watched)))
    if options.least_confident:
        results = heapq.nsmallest(
            options.least_confident, results, key=lambda item: item[0].extra["confidence"]
        )
    if options.html:
        results = list(results)
    for text in _formatted(results, options.to):
        if is_first_process():
            print(text, end="", flush=True)
    if options.html and is_first_process():
        body = entities_html([item[0] for item in results], [item[1] for item in results])
        write_page(options.html, "Entities", body)


def _slices(batches: Iterable[list[Sentence]], is_watched: bool) -> Iterator[list[Sentence]]:
    with progress("tagging" if is_watched else None, None, "record") as bar:
        for batch in batches:
            for start in range(0, len(batch), _RECORDS_AT_ONCE):
                yield (records := batch[start : start + _RECORDS_AT_ONCE])
                bar.update(len(records))


def _formatted(results: Iterable[Tagged], kind: str) -> Iterator[str]:
    if kind == "csv":
        yield as_csv([["record", "start", "end", "text", "label", "score"]])
        for number, (_, entities) in enumerate(results, 1):
            yield as_csv([number, e.start, e.end, e.text, e.label, e.score] for e in entities)
    elif kind == "label-studio":
        yield "["
        for index, item in enumerate(results):
            yield ("," if index else "") + "\n" + json_line(as_label_studio(*item))
        yield "\n]\n"
    else:
        shape = as_doccano if kind == "doccano" else as_record
        yield from (json_line(shape(*item)) + "\n" for item in results)
