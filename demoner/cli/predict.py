"""Find the entities in text."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from itertools import chain, tee

from demoner.base.choice import ChosenTagger
from demoner.cli import flags
from demoner.cli.flags import excluding, tagger_flags
from demoner.display import outputs
from demoner.display.html import entities_html, write_page
from demoner.errors import DemonerError
from demoner.io.texts import BadRecord, read_inputs
from demoner.labelling.choosing import least_confident, unseen
from demoner.runtime.reporting import is_first_process, notice, progress
from demoner.runtime.storage import check_not_an_input
from demoner.settings import each_source
from demoner.tagging.prediction import Prediction
from demoner.text.documents import split_documents
from demoner.text.sentence import Sentence

_RECORDS_AT_ONCE = 512


def add_arguments(parser: argparse.ArgumentParser) -> None:
    tagger_flags.add_tagger(parser)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("file", nargs="?", metavar="FILE", help="a file, a folder, or - for stdin")
    source.add_argument("--text", help="one text")
    flags.add_threshold(parser)
    flags.add_choice(parser, "to", list(outputs.FORMS), "the output")
    text = "give only the N sentences most worth labelling, the least confident first"
    parser.add_argument("--least-confident", type=flags.count, metavar="N", help=text)
    excluding.add_exclude(parser)
    flags.add_html(parser, "write a highlighted page")
    flags.add_switch(parser, "skip-bad", "go on past a bad record, with an error in its place")
    tagger_flags.add_model_options(parser)
    flags.add_reading(parser)


def run(options: argparse.Namespace) -> None:
    inputs = [options.file]
    for files in (options.terms, options.demos, options.exclude):
        inputs += each_source(files)
    check_not_an_input(options.html, *inputs)
    if options.exclude and not options.least_confident:
        raise DemonerError("--exclude needs --least-confident")
    tagger = tagger_flags.chosen_tagger(options, reads_text=True)
    known = excluding.excluded(options)
    source = [options.text] if options.file is None else options.file
    stream = read_inputs(source, flags.reading(options), skip_bad=options.skip_bad)
    first = next(stream, [])  # A bad file is reported before the model loads.
    batches: Iterable[list[Sentence]] = chain([first], stream)

    if options.least_confident:
        sentences = (unseen(split_documents(batch), known) for batch in batches)
        tagged = least_confident(_tag(tagger, sentences, options), options.least_confident, known)
    else:
        tagged = _tag(tagger, batches, options)
    results = ((record, prediction.above(options.threshold)) for record, prediction in tagged)
    if options.html:
        to_print, to_show = tee(results)
        _print(to_print, options.to)
        _write_html(to_show, options)
    else:
        _print(results, options.to)


def _tag(
    tagger: ChosenTagger, batches: Iterable[list[Sentence]], options: argparse.Namespace
) -> Iterator[tuple[Sentence, Prediction]]:
    """Loads the model now, and tags each batch only when its results are asked for."""
    model = tagger.load()
    workers = tagger_flags.other_processes(options)
    if options.file == "-" and workers and workers.count > 1:
        raise DemonerError("several processes cannot share standard input; give a file")
    device = model.describe_device()
    # A script that tags on the CPU, and did not ask about devices, gets no output but its results.
    if options.device or sys.stderr.isatty() or "CPU" not in device:
        notice(f"tagging on {device}")
    show_progress = options.file is not None and sys.stderr.isatty() and not sys.stdout.isatty()
    return chain.from_iterable(
        zip(records, model.predictor.predict(records, workers), strict=True)
        for records in _small_batches(batches, show_progress)
    )


def _small_batches(
    batches: Iterable[list[Sentence]], show_progress: bool
) -> Iterator[list[Sentence]]:
    with progress("tagging" if show_progress else None, None, "record") as bar:
        for batch in batches:
            for start in range(0, len(batch), _RECORDS_AT_ONCE):
                records = batch[start : start + _RECORDS_AT_ONCE]
                yield records
                bar.update(len(records))


def _print(results: Iterable[outputs.Tagged], form: str) -> None:
    # Every process goes through the results, since that is what makes it tag its share.
    for text in outputs.FORMS[form](results):
        if is_first_process():
            print(text, end="", flush=True)


def _write_html(results: Iterable[outputs.Tagged], options: argparse.Namespace) -> None:
    if not is_first_process():
        return
    records, predicted = [], []
    for record, entities in results:
        if not isinstance(record, BadRecord):
            records.append(record)
            predicted.append(entities)
    write_page(options.html, "Entities", entities_html(records, predicted))
