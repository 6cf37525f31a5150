"""Find the entities in text."""

import argparse
import heapq
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, tee

from demoner.cli import flags, to_label
from demoner.display.html import entities_html, write_page
from demoner.errors import DemonerError
from demoner.io.readers import read_inputs
from demoner.io.readers.context import BadRecord
from demoner.io.writers import as_csv, as_doccano, as_label_studio, as_record
from demoner.labelling.choosing import MOST_TAGGED, next_batch, unseen
from demoner.runtime.escaping import json_line
from demoner.runtime.reporting import is_first_process, notice, progress
from demoner.runtime.storage import check_not_an_input
from demoner.settings import each_source
from demoner.tagging.prediction import Prediction
from demoner.text.documents import split_documents
from demoner.text.sentence import Entity, Sentence

_RECORDS_AT_ONCE = 512

Predicted = tuple[Sentence, Prediction]
Tagged = tuple[Sentence, list[Entity]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", required=True, metavar="DIR", help="a model folder")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("file", nargs="?", metavar="FILE", help="a file, a folder, or - for stdin")
    source.add_argument("--text", help="one text")
    flags.add_threshold(parser)
    flags.add_choice(parser, "to", ("jsonl", "csv", "doccano", "label-studio"), "the output")
    text = "give only the N sentences most worth labelling, the least confident first"
    parser.add_argument("--least-confident", type=flags.count, metavar="N", help=text)
    to_label.add_exclude(parser)
    parser.add_argument("--html", type=flags.page, metavar="FILE", help="write a highlighted page")
    flags.add_switch(parser, "skip-bad", "go on past a bad record, with an error in its place")
    flags.add_model_options(parser)
    flags.add_reading(parser)


def run(options: argparse.Namespace) -> None:
    check_not_an_input(
        options.html, options.file, *each_source(options.terms), *each_source(options.exclude)
    )
    if options.exclude and not options.least_confident:
        raise DemonerError("--exclude needs --least-confident")
    known = to_label.excluded(options)
    source = [options.text] if options.file is None else options.file
    batches = read_inputs(source, flags.reading(options), skip_bad=options.skip_bad)
    first = next(batches, [])  # A bad file is reported before the model loads.
    model, workers = flags.load_model(options)
    if options.file == "-" and workers and workers.count > 1:
        raise DemonerError("several processes cannot share standard input; give a file")
    device = model.describe_device()
    # A script that tags on the CPU, and did not ask about devices, gets no output but its results.
    if options.device or sys.stderr.isatty() or "CPU" not in device:
        notice(f"tagging on {device}")

    def tag(records: list[Sentence]) -> Iterator[Predicted]:
        return zip(records, model.predictor.predict(records, workers), strict=True)

    arriving: Iterable[list[Sentence]] = chain([first], batches)
    if options.least_confident:
        arriving = (unseen(split_documents(batch), known) for batch in arriving)
    is_watched = options.file is not None and sys.stderr.isatty() and not sys.stdout.isatty()
    tagged: Iterable[Predicted] = chain.from_iterable(map(tag, _slices(arriving, is_watched)))
    if options.least_confident:
        tagged = _most_worth_labelling(tagged, options.least_confident, known)
    results: Iterable[Tagged] = ((item, found.above(options.threshold)) for item, found in tagged)
    results, shown = tee(results) if options.html else (results, iter(()))
    for text in _formatted(results, options.to):
        if is_first_process():
            print(text, end="", flush=True)
    if options.html and is_first_process():
        kept = [item for item in shown if not isinstance(item[0], BadRecord)]
        body = entities_html([item[0] for item in kept], [item[1] for item in kept])
        write_page(options.html, "Entities", body)


def _most_worth_labelling(
    tagged: Iterable[Predicted], count: int, known: list[Sentence]
) -> Iterator[Predicted]:
    kept = heapq.nsmallest(max(MOST_TAGGED, 10 * count), tagged, lambda item: item[1].confidence)
    distinct = list({sentence.key: (sentence, found) for sentence, found in kept[::-1]}.values())
    sentences, found = [item[0] for item in distinct], [item[1] for item in distinct]
    for at in sorted(next_batch(sentences, found, count, known), key=lambda i: found[i].confidence):
        extra = {**sentences[at].extra, "confidence": found[at].confidence}
        yield replace(sentences[at], extra=extra), found[at]


def _slices(batches: Iterable[list[Sentence]], is_watched: bool) -> Iterator[list[Sentence]]:
    with progress("tagging" if is_watched else None, None, "record") as bar:
        for batch in batches:
            for start in range(0, len(batch), _RECORDS_AT_ONCE):
                yield (records := batch[start : start + _RECORDS_AT_ONCE])
                bar.update(len(records))


def _formatted(results: Iterable[Tagged], kind: str) -> Iterator[str]:
    if kind == "csv":
        results = iter(results)
        first = list(islice(results, 1))
        names = [name for name in ("file", "id") if first and name in first[0][0].extra]
        yield as_csv([["record", "start", "end", "text", "label", "score", *names]])
        for number, (record, entities) in enumerate(chain(first, results), 1):
            own = [record.extra.get(name) for name in names]
            yield as_csv([number, e.start, e.end, e.text, e.label, e.score, *own] for e in entities)
    elif kind == "jsonl":
        for record, entities in results:
            is_bad = isinstance(record, BadRecord)
            yield json_line(record.extra if is_bad else as_record(record, entities)) + "\n"
    else:
        # An annotation tool would not import an error in a task's place.
        good = (item for item in results if not isinstance(item[0], BadRecord))
        if kind == "doccano":
            yield from (json_line(as_doccano(*item)) + "\n" for item in good)
        else:
            yield from _json_list(as_label_studio(*item) for item in good)


def _json_list(items: Iterable[object]) -> Iterator[str]:
    yield "["
    try:
        for index, item in enumerate(items):
            yield ("," if index else "") + "\n" + json_line(item)
    except DemonerError:
        yield "\n]\n"  # What came before a bad record is still valid JSON.
        raise
    yield "\n]\n"
