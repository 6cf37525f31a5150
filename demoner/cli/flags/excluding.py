"""The --exclude flag of `sample` and `predict --least-confident`."""

import argparse
from pathlib import Path

from demoner.cli import flags
from demoner.io.labelled import NoLabelsError, read_labelled
from demoner.io.texts import read_inputs
from demoner.settings import ReadSettings, each_source
from demoner.text.documents import split_documents
from demoner.text.sentence import Sentence


def add_exclude(parser: argparse.ArgumentParser) -> None:
    flags.add_files(parser, "exclude", "sentences not to choose, such as those labelled already")


def excluded(options: argparse.Namespace) -> list[Sentence]:
    """With their labels where they have any, since those show which types are rare."""
    if not options.exclude:
        return []
    reading = ReadSettings(language=flags.reading(options).language)
    found: list[Sentence] = []
    for source in each_source(options.exclude):
        if Path(source).is_file() and not Path(source).stat().st_size:
            continue
        try:
            records = read_labelled(source, reading, role="excluded")
        except NoLabelsError:
            records = [record for batch in read_inputs(source, reading) for record in batch]
        found += split_documents(records)
        # A record may have been labelled with other sentence ends than ours.
        found += [Sentence(record.text, ()) for record in records]
    return found
