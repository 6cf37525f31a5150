"""What `sample` and `predict --least-confident` share."""

import argparse
from pathlib import Path

from demoner.cli import flags
from demoner.io.readers import read_labelled
from demoner.io.readers.context import NoLabelsError
from demoner.io.unlabeled import read_unlabeled
from demoner.settings import ReadSettings, each_source
from demoner.text.documents import split_documents
from demoner.text.sentence import Sentence


def add_exclude(parser: argparse.ArgumentParser) -> None:
    flags.add_files(parser, "exclude", "sentences not to choose, such as those labelled already")


def excluded(options: argparse.Namespace) -> list[Sentence]:
    """With their labels where they have any, since those show which types are rare."""
    reading = ReadSettings(language=options.language)
    found: list[Sentence] = []
    for source in each_source(options.exclude) if options.exclude else ():
        if Path(source).is_file() and not Path(source).stat().st_size:
            continue
        try:
            records = read_labelled(source, reading, role="excluded")
        except NoLabelsError:
            records = read_unlabeled(source, reading)
        # A record may have been labelled with other sentence ends than ours.
        found += split_documents(records) + [Sentence(item.text, ()) for item in records]
    return found
