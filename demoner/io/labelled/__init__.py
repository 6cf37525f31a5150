"""Reading labelled data: any supported file, folder, Hub name or list of records."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from demoner.io.files import open_file
from demoner.io.format_choice import choose_format
from demoner.io.labelled.entity_types import check_type_count, settle_types
from demoner.io.labelled.formats import LABELLED_FORMATS
from demoner.io.labelled.formats.brat import read_brat_folder
from demoner.io.labelled.formats.word_files import is_tags_of_words_file
from demoner.io.labelled.formats.xml_files import refuse_xml
from demoner.io.labelled.records import read_records
from demoner.io.labelled.tagged import count_repaired_openings
from demoner.io.parsing.data_sets import data_set_records, in_memory, is_data_set
from demoner.io.reading import NoLabelsError, Reading, is_path
from demoner.runtime.reporting import notice
from demoner.settings import ReadSettings, each_source
from demoner.text.sentence import Sentence, labels_of, outermost

__all__ = ["NoLabelsError", "is_tags_of_words_file", "read_labelled"]

_SCORED_ROLES = ("dev", "test", "predictions")


def read_labelled(
    source: Any,
    settings: ReadSettings | None = None,
    *,
    role: str | None = None,
    known_labels: Sequence[str] = (),
    tell: bool = False,
) -> list[Sentence]:
    """One sentence for each record, of one source or of a list of files.

    `role` (train, dev or test) picks a data set's split. Of gold and predicted tags side by side,
    the role "predictions" reads the predicted ones. `tell` reports which shape was read.
    A label that differs from one of `known_labels` only in case or spaces takes its spelling.
    """
    sentences: list[Sentence] = []
    for one in each_source(source):
        reading = Reading.of(one, settings, role)
        found = _read_source(one, reading)
        if not any(sentence.offsets for sentence in found):
            reading.report()
            raise reading.error("", "there are no sentences in it")
        count_repaired_openings(reading)
        found = settle_types(found, [*labels_of(sentences), *known_labels], reading)
        sentences += _settle_nesting(found, reading)
        reading.report()
        if tell:
            notice(f"{reading.name}: read as {', '.join(reading.read_as) or 'records'}")
        check_type_count(sentences, reading)
    return sentences


def _read_source(source: Any, reading: Reading) -> list[Sentence]:
    if not is_path(source):
        return read_records(in_memory(source, reading), reading)
    name = os.fspath(source)
    if is_data_set(name, reading):
        return read_records(data_set_records(name, reading), reading)
    if Path(name).is_dir():
        return read_brat_folder(Path(name), reading)
    with open_file(name, reading) as file:
        refuse_xml(file, reading)
        chosen = choose_format(LABELLED_FORMATS, "conll", file, reading)
        reading.found(chosen.title)
        sentences = list(chosen.read(file, reading))
        if not (sentences or file.head):
            raise reading.error("", "the file is empty, so there are no sentences in it")
        return sentences


def _settle_nesting(sentences: Iterable[Sentence], reading: Reading) -> list[Sentence]:
    """Drop the inner entities if --flat says so, and count them where they go unused."""
    settled = []
    for sentence in sentences:
        if sentence.inner:
            place = reading.place_of(sentence)
            count = len(sentence.inner)
            if reading.settings.flat:
                reading.count("nested or overlapping entities dropped", place, count)
                sentence = sentence.with_entities(outermost(sentence.all_entities))
            elif reading.role not in _SCORED_ROLES:
                what = "nested or overlapping entities, which training and CoNLL tags leave out"
                reading.count(what, place, count)
        settled.append(sentence)
    return settled
