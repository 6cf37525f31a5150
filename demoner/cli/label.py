"""Label raw text in a local page, while a tagger learns from you and makes suggestions."""

import argparse
import threading
import webbrowser
from contextlib import closing
from pathlib import Path

import filelock

from demoner.cli import flags
from demoner.cli.flags import tagger_flags
from demoner.cli.flags.parsing import AddNames
from demoner.errors import DemonerError
from demoner.io.term_files import read_terms
from demoner.io.unlabeled import read_to_label
from demoner.labelling.choosing import unseen
from demoner.labelling.session import Session
from demoner.runtime.extras import require
from demoner.runtime.reporting import notice, plural
from demoner.runtime.storage import check_not_an_input, check_writable
from demoner.settings import each_source, resolve
from demoner.store.manifest import read_manifest
from demoner.text.labels import type_names

_TRAINING_SETTINGS = ("encoder", "device", "threads")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="RAW", help="text to label, as predict reads it")
    text = "the labels, as JSON Lines; if it exists, go on from it"
    parser.add_argument("--output", required=True, type=Path, metavar="FILE", help=text)
    text = "more can be added in the page"
    parser.add_argument("--types", action=AddNames, default="", metavar="A,B", help=text)
    tagger_flags.add_model(parser, "a tagger to suggest from, and to adapt")
    tagger_flags.add_revision(parser)
    flags.add_settings(parser, ["terms", *_TRAINING_SETTINGS])
    flags.add_port(parser, 0)
    flags.add_switch(parser, "no-browser", "only print the address")
    flags.add_reading(parser)


def run(options: argparse.Namespace) -> None:
    for library in ("fastapi", "uvicorn"):
        require("label", library, "web")

    from demoner.labelling.app import make_app
    from demoner.runtime import web

    check_not_an_input(options.output, options.file, *each_source(options.terms))
    with (
        _lock(options.output),
        web.bound("127.0.0.1", options.port) as listener,
        closing(_open_session(options)) as session,
    ):
        if not options.no_browser:  # A text browser would not return until it is closed.
            address = web.address_of(listener)
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        web.listen(make_app(session), listener)


def _lock(output: Path) -> filelock.AcquireReturnProxy:
    check_writable(output)
    if output.is_dir():
        raise DemonerError(f"{output} is a folder; name a file such as labels.jsonl")
    try:
        return filelock.FileLock(output.with_name(f".{output.name}.lock")).acquire(blocking=False)
    except filelock.Timeout:
        raise DemonerError(f"another demoner label is writing to {output}") from None


def _open_session(options: argparse.Namespace) -> Session:
    reading = flags.reading(options)
    types = type_names(options.types.split(","))
    settings = flags.given(options, [*_TRAINING_SETTINGS, "language"])
    resolve(**settings)  # A bad setting is refused now, and not at the first training.
    model = tagger_flags.model_path(options) if options.model else None
    if model:
        manifest = read_manifest(model)
        types += manifest.labels
        if manifest.export is None and not options.encoder:
            settings |= {"source": str(model), "transfer": "full"}
    pool = unseen(read_to_label(options.file, reading), [])
    session = Session(pool, options.output, types, settings)
    session.terms = read_terms(options.terms, session.progress.types, reading)
    left = plural(len(session.left()), "sentence")
    notice(f"{left} to choose from; {len(session.labelled):,} labelled")
    if model:
        session.start_from(model)
    return session
