"""Label raw text in a local page, while a tagger learns from you and makes suggestions."""

import argparse
import threading
import webbrowser
from contextlib import closing
from pathlib import Path

from demoner.cli import flags
from demoner.errors import DemonerError
from demoner.io.term_files import read_terms
from demoner.io.unlabeled import read_to_label
from demoner.labelling.choosing import unseen
from demoner.labelling.session import Session
from demoner.runtime.extras import require
from demoner.runtime.reporting import notice, plural
from demoner.runtime.storage import check_not_an_input, check_writable
from demoner.settings import each_source, resolve
from demoner.store.location import read_description
from demoner.text.labels import type_names

_TRAINING = ("encoder", "device", "threads")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="RAW", help="text to label, as predict reads it")
    text = "the labels, as JSON Lines; if it exists, go on from it"
    parser.add_argument("--output", required=True, type=Path, metavar="FILE", help=text)
    parser.add_argument("--types", default="", metavar="A,B", help="more can be added in the page")
    parser.add_argument("--model", metavar="DIR", help="a tagger to suggest from, and to adapt")
    flags.add_revision(parser)
    flags.add_settings(parser, ["terms", *_TRAINING])
    flags.add_port(parser, 0)
    flags.add_switch(parser, "no-browser", "only print the address")
    flags.add_reading(parser)


def run(options: argparse.Namespace) -> None:
    _, _, filelock = (require("label", name, "web") for name in ("fastapi", "uvicorn", "filelock"))

    from demoner.labelling import app as label_app
    from demoner.runtime import web

    output = options.output
    check_not_an_input(output, options.file, *each_source(options.terms))
    check_writable(output)
    if output.is_dir():
        raise DemonerError(f"{output} is a folder; name a file such as labels.jsonl")
    try:
        lock = filelock.FileLock(output.with_name(f".{output.name}.lock")).acquire(blocking=False)
    except filelock.Timeout:
        raise DemonerError(f"another demoner label is writing to {output}") from None
    with (
        lock,
        web.bound("127.0.0.1", options.port) as listener,
        closing(_begin(options)) as session,
    ):
        if not options.no_browser:  # A text browser would not return until it is closed.
            address = web.address_of(listener)
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        web.listen(label_app.make_app(session), listener)


def _begin(options: argparse.Namespace) -> Session:
    reading, types = flags.reading(options), type_names(options.types.split(","))
    settings, model = flags.given(options, [*_TRAINING, "language"]), None
    resolve(**settings)
    if options.model:
        description = read_description(model := flags.model_path(options))
        types += description["labels"]
        if "export" not in description and not options.encoder:
            settings |= {"source": str(model), "transfer": "full"}
    pool = unseen(read_to_label(options.file, reading), [])
    session = Session(pool, options.output, types, settings)
    session.terms = read_terms(options.terms, session.progress.types, reading)
    left, done = plural(len(session.left()), "sentence"), len(session.labelled)
    notice(f"{left} to choose from; {done:,} labelled")
    if model:
        session.start_from(model)
    return session
